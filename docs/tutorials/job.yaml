# This job needs no GPU. Agents read it because its container is named `trainer`.
apiVersion: batch/v1
kind: Job
metadata:
  name: first-job
spec:
  backoffLimit: 0
  template:
    metadata:
      labels:
        traintail/owner: me
    spec:
      restartPolicy: Never
      containers:
        - name: trainer
          image: python:3.12-slim
          command: [python, /code/train.py]
          volumeMounts:
            - {name: code, mountPath: /code}
      volumes:
        - name: code
          configMap: {name: first-job}
