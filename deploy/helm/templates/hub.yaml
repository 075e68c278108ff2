{{- $name := include "traintail.name" . }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "traintail.metadata" (list . "-hub") | nindent 2 }}
spec:
  # The ledger has one writer. Readers keep their batches while it is away.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- include "traintail.selector" . | nindent 6 }}
      app.kubernetes.io/component: hub
  template:
    metadata:
      labels:
        {{- include "traintail.labels" . | nindent 8 }}
        app.kubernetes.io/component: hub
      annotations:
        {{- $checksum := include (print .Template.BasePath "/config.yaml") . | sha256sum }}
        {{- merge (dict "checksum/config" $checksum) .Values.hub.podAnnotations | toYaml | nindent 8 }}
    spec:
      {{- include "traintail.podSettings" (list . .Values.hub) | nindent 6 }}
      automountServiceAccountToken: false
      securityContext:
        {{- toYaml .Values.hub.podSecurityContext | nindent 8 }}
      containers:
        - name: hub
          {{- include "traintail.container" (list . (ternary "HTTP" "HTTPS" (empty .Values.hub.tlsSecret))) | nindent 10 }}
          args: [hub, --config, /etc/traintail/config/hub.yaml]
          env:
            - name: TRAINTAIL_HUB_TOKEN
              valueFrom:
                secretKeyRef: {name: {{ include "traintail.secret" . | quote }}, key: hub-token}
            - name: TRAINTAIL_API_TOKEN
              valueFrom:
                secretKeyRef: {name: {{ include "traintail.secret" . | quote }}, key: api-token}
          {{- with compact (list (.Values.notify).existingSecret .Values.hub.tokensSecret) }}
          envFrom:
            {{- range . }}
            - secretRef: {name: {{ . | quote }}}
            {{- end }}
          {{- end }}
          resources:
            {{- toYaml .Values.hub.resources | nindent 12 }}
          securityContext:
            {{- include "traintail.confined" . | nindent 12 }}
          volumeMounts:
            - {name: state, mountPath: /var/lib/traintail}
            - {name: config, mountPath: /etc/traintail/config, readOnly: true}
            {{- if .Values.hub.tlsSecret }}
            - {name: tls, mountPath: /etc/traintail/tls, readOnly: true}
            {{- end }}
      volumes:
        - name: state
          persistentVolumeClaim:
            claimName: {{ .Values.hub.storage.existingClaim | default (printf "%s-hub" $name) | quote }}
        - name: config
          configMap: {name: {{ $name }}-config}
        {{- with .Values.hub.tlsSecret }}
        - name: tls
          secret: {secretName: {{ . | quote }}}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "traintail.metadata" (list . "-hub") | nindent 2 }}
    app.kubernetes.io/component: hub
spec:
  selector:
    {{- include "traintail.selector" . | nindent 4 }}
    app.kubernetes.io/component: hub
  ports:
    - {name: http, port: 9877, targetPort: http}
{{- if not .Values.hub.storage.existingClaim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "traintail.metadata" (list . "-hub") | nindent 2 }}
  annotations:
    # It is the cluster's memory of which errors are known.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.hub.storage.className }}
  storageClassName: {{ . | quote }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.hub.storage.size }}
{{- end }}
