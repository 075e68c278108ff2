# This pod mounts the volume of a hub that is stopped, for `traintail restore`. See docs/operating.md.
apiVersion: v1
kind: Pod
metadata:
  name: restore
spec:
  # imagePullSecrets: [{name: registry}]
  securityContext:
    runAsNonRoot: true
    fsGroup: 65532
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
  terminationGracePeriodSeconds: 1
  containers:
    - name: restore
      image: registry.example.com/traintail:0.2.0
      command: [sleep, "3600"]
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: state, mountPath: /var/lib/traintail}
  volumes:
    - name: state
      persistentVolumeClaim: {claimName: traintail-hub}
