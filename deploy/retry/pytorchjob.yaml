# With `ExitCode`, a status below 128 fails the job, and any other makes the operator create the pod again.
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  name: train
spec:
  pytorchReplicaSpecs:
    Master:
      replicas: 1
      restartPolicy: ExitCode
      template: &pod
        spec:
          containers:
            - name: pytorch
              image: trainer:latest # This must have traintail installed.
              command: [traintail, exec, --exit-on-stop, "42", --exit-on-retry, "175", --]
              args: [torchrun, train.py]
              env:
                - name: POD
                  valueFrom: {fieldRef: {fieldPath: metadata.name}}
                - name: TRAINTAIL_HISTORY
                  value: /checkpoints/traintail/$(POD).json
              volumeMounts: [{name: checkpoints, mountPath: /checkpoints}]
          volumes:
            - name: checkpoints
              persistentVolumeClaim: {claimName: checkpoints}
    Worker:
      replicas: 1
      restartPolicy: ExitCode
      template: *pod
