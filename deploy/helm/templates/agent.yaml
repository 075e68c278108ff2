{{- if .Values.agent.enabled }}
{{- $name := include "traintail.name" . }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "traintail.metadata" (list . "-agent") | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "traintail.selector" . | nindent 6 }}
      app.kubernetes.io/component: agent
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
  template:
    metadata:
      labels:
        {{- include "traintail.labels" . | nindent 8 }}
        app.kubernetes.io/component: agent
      annotations:
        {{- $checksum := include (print .Template.BasePath "/config.yaml") . | sha256sum }}
        {{- merge (dict "checksum/config" $checksum) .Values.agent.podAnnotations | toYaml | nindent 8 }}
    spec:
      {{- include "traintail.podSettings" (list . .Values.agent) | nindent 6 }}
      serviceAccountName: {{ $name }}-agent
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              {{- range include "traintail.gpuNodeLabels" . | fromYamlArray | default (list "") }}
              - matchExpressions:
                  # An agent tolerates the taints of these nodes, but they have no host to run it on.
                  - {key: eks.amazonaws.com/compute-type, operator: NotIn, values: [fargate]}
                  - {key: type, operator: NotIn, values: [virtual-kubelet]}
                  {{- with . }}
                  - {key: {{ . | quote }}, operator: Exists}
                  {{- end }}
              {{- end }}
      securityContext:
        {{- toYaml .Values.agent.podSecurityContext | nindent 8 }}
      containers:
        - name: agent
          {{- include "traintail.container" (list . "HTTP") | nindent 10 }}
          args: [run, /var/log/pods, --config, /etc/traintail/config/agent.yaml]
          env:
            - name: TRAINTAIL_NODE
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
            - name: TRAINTAIL_HUB_TOKEN
              valueFrom:
                secretKeyRef: {name: {{ include "traintail.secret" . | quote }}, key: hub-token}
          resources:
            {{- toYaml .Values.agent.resources | nindent 12 }}
          securityContext:
            {{- if .Values.agent.kernelLog }}
            # A capability is not enough: the runtime lets only a privileged container open a host's device.
            privileged: true
            readOnlyRootFilesystem: true
            {{- else }}
            {{- include "traintail.confined" . | nindent 12 }}
            {{- end }}
          volumeMounts:
            - {name: pod-logs, mountPath: /var/log/pods, readOnly: true}
            {{- include "traintail.readerMounts" . | nindent 12 }}
            {{- if .Values.agent.kernelLog }}
            - {name: kernel-log, mountPath: /dev/kmsg, readOnly: true}
            {{- end }}
      volumes:
        - name: pod-logs
          hostPath: {path: {{ .Values.agent.podLogsPath | quote }}, type: Directory}
        - name: state
          hostPath:
            path: {{ printf "%s/%s_%s" .Values.agent.statePath .Release.Namespace .Release.Name | quote }}
            type: DirectoryOrCreate
        {{- include "traintail.readerVolumes" . | nindent 8 }}
        {{- if .Values.agent.kernelLog }}
        - name: kernel-log
          hostPath: {path: /dev/kmsg, type: CharDevice}
        {{- end }}
{{- end }}
