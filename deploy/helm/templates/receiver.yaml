{{- if (.Values.receiver).enabled }}
{{- $name := include "traintail.name" . }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "traintail.metadata" (list . "-receiver") | nindent 2 }}
spec:
  # All requests of a stream must reach one reader, since a traceback may be split between them.
  replicas: 1
  serviceName: {{ $name }}-receiver
  selector:
    matchLabels:
      {{- include "traintail.selector" . | nindent 6 }}
      app.kubernetes.io/component: receiver
  template:
    metadata:
      labels:
        {{- include "traintail.labels" . | nindent 8 }}
        app.kubernetes.io/component: receiver
      annotations:
        {{- $checksum := include (print .Template.BasePath "/config.yaml") . | sha256sum }}
        {{- merge (dict "checksum/config" $checksum) .Values.receiver.podAnnotations | toYaml | nindent 8 }}
    spec:
      {{- include "traintail.podSettings" (list . .Values.receiver) | nindent 6 }}
      automountServiceAccountToken: false
      securityContext:
        {{- toYaml .Values.hub.podSecurityContext | nindent 8 }}
      containers:
        - name: receiver
          {{- include "traintail.container" (list . (ternary "HTTP" "HTTPS" (empty .Values.receiver.tlsSecret))) | nindent 10 }}
          args: [run, --receive, --config, /etc/traintail/config/receiver.yaml]
          env:
            - name: TRAINTAIL_HUB_TOKEN
              valueFrom:
                secretKeyRef: {name: {{ include "traintail.secret" . | quote }}, key: hub-token}
          resources:
            {{- toYaml .Values.receiver.resources | nindent 12 }}
          securityContext:
            {{- include "traintail.confined" . | nindent 12 }}
          volumeMounts:
            {{- include "traintail.readerMounts" . | nindent 12 }}
            {{- if .Values.receiver.tlsSecret }}
            - {name: own-tls, mountPath: /etc/traintail/own-tls, readOnly: true}
            {{- end }}
      volumes:
        {{- include "traintail.readerVolumes" . | nindent 8 }}
        {{- with .Values.receiver.tlsSecret }}
        - name: own-tls
          secret: {secretName: {{ . | quote }}}
        {{- end }}
  volumeClaimTemplates:
    # It holds what was acknowledged and has not reached the hub yet.
    - metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.hub.storage.className }}
        storageClassName: {{ . | quote }}
        {{- end }}
        resources:
          requests: {storage: {{ .Values.receiver.storageSize }}}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "traintail.metadata" (list . "-receiver") | nindent 2 }}
spec:
  selector:
    {{- include "traintail.selector" . | nindent 4 }}
    app.kubernetes.io/component: receiver
  ports:
    - {name: http, port: 9877, targetPort: http}
{{- end }}
