# A JobSet sees no exit statuses, so its Job turns the status for `stop` into a reason that it does see.
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: train
spec:
  failurePolicy:
    maxRestarts: 3 # Any other failure restarts all the pods.
    rules:
      - action: FailJobSet
        onJobFailureReasons: [PodFailurePolicy]
  replicatedJobs:
    - name: workers
      template:
        spec:
          completionMode: Indexed
          completions: 2
          parallelism: 2
          backoffLimit: 0
          podFailurePolicy:
            rules:
              - action: FailJob
                onExitCodes: {containerName: trainer, operator: In, values: [42]}
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: trainer
                  image: trainer:latest # This must have traintail installed.
                  command: [traintail, exec, --exit-on-stop, "42", --exit-on-retry, "75", --]
                  args: [torchrun, --nnodes=2, --rdzv-backend=c10d, --rdzv-endpoint=train-workers-0-0.train, train.py]
                  env:
                    - name: INDEX
                      valueFrom: {fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/job-completion-index']"}}
                    - name: TRAINTAIL_HISTORY
                      value: /checkpoints/traintail/train-$(INDEX).json
                  volumeMounts: [{name: checkpoints, mountPath: /checkpoints}]
              volumes:
                - name: checkpoints
                  persistentVolumeClaim: {claimName: checkpoints}
