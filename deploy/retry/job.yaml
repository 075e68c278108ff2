# This Job ends at once after a failure that a retry cannot help, and otherwise has three retries.
apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  backoffLimit: 3
  podFailurePolicy:
    rules:
      - action: Ignore # A preemption or a drain is not the job's fault, so it uses up no retry.
        onPodConditions: [{type: DisruptionTarget, status: "True"}]
      - action: FailJob
        onExitCodes: {containerName: trainer, operator: In, values: [42]}
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: trainer
          image: trainer:latest # This must have traintail installed.
          command: [traintail, exec, --exit-on-stop, "42", --exit-on-retry, "75", --]
          args: [python, -u, train.py]
          env:
            - name: JOB_UID
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}}
            - name: TRAINTAIL_HISTORY
              value: /checkpoints/traintail/$(JOB_UID).json
          volumeMounts: [{name: checkpoints, mountPath: /checkpoints}]
      volumes:
        - name: checkpoints
          persistentVolumeClaim: {claimName: checkpoints}
