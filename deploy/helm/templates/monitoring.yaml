{{- $wanted := toString .Values.monitoring.operator }}
{{- if or (eq $wanted "true") (and (eq $wanted "auto") (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1")) }}
{{- $labels := .Values.monitoring.labels }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "traintail.metadata" (list . "-hub") | nindent 2 }}
    {{- with $labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "traintail.selector" . | nindent 6 }}
      app.kubernetes.io/component: hub
  endpoints:
    - port: http
      interval: {{ .Values.monitoring.interval }}
      {{- with .Values.hub.tlsSecret }}
      scheme: https
      tlsConfig:
        serverName: {{ include "traintail.hubHost" $ }}
        ca:
          secret: {name: {{ . | quote }}, key: ca.crt}
      {{- end }}
{{- if .Values.agent.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "traintail.metadata" (list . "-agent") | nindent 2 }}
    {{- with $labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "traintail.selector" . | nindent 6 }}
      app.kubernetes.io/component: agent
  podMetricsEndpoints:
    - port: http
      interval: {{ .Values.monitoring.interval }}
{{- end }}
{{- if (.Values.receiver).enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "traintail.metadata" (list . "-receiver") | nindent 2 }}
    {{- with $labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "traintail.selector" . | nindent 6 }}
      app.kubernetes.io/component: receiver
  podMetricsEndpoints:
    - port: http
      interval: {{ .Values.monitoring.interval }}
      {{- with .Values.receiver.tlsSecret }}
      scheme: https
      tlsConfig:
        serverName: {{ include "traintail.name" $ }}-receiver.{{ $.Release.Namespace }}.svc
        ca:
          secret: {name: {{ . | quote }}, key: ca.crt}
      {{- end }}
{{- end }}
{{- if .Values.monitoring.sidecars }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "traintail.metadata" (list . "-sidecars") | nindent 2 }}
    {{- with $labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  namespaceSelector: {any: true}
  selector:
    matchLabels:
      traintail/sidecar: "true"
  podMetricsEndpoints:
    - port: traintail
      interval: {{ .Values.monitoring.interval }}
{{- end }}
{{- if .Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "traintail.metadata" (list . "") | nindent 2 }}
    {{- with $labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- include "traintail.withLinks" (list . "alerts.yaml") | nindent 2 }}
{{- end }}
{{- end }}
