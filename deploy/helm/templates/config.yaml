{{- $common := dict "listen" ":9877" "state" "/var/lib/traintail" }}
{{- $hub := deepCopy $common }}
{{- $agent := merge (dict "hub" (include "traintail.hubUrl" .) "kubernetes" true) $common }}
{{- with .Values.agent.select }}
{{- $agent = merge $agent (dict "select_namespace" .namespaces "select_label" .labels "select_annotation" .annotations) }}
{{- end }}
{{- if include "traintail.trainingOnly" . }}
{{- $_ := set $agent "select_training" true }}
{{- end }}
{{- if and .Values.agent.podStatus (not .Values.agent.podEvents) }}
{{- $_ := set $agent "kubernetes_events" false }}
{{- end }}
{{- if .Values.rules }}
{{- $_ := set $agent "rules" (list "/etc/traintail/rules") }}
{{- end }}
{{- if .Values.agent.kernelLog }}
{{- $_ := set $agent "kernel_log" "/dev/kmsg" }}
{{- end }}
{{- if .Values.hub.tlsSecret }}
{{- $_ := set $agent "hub_ca" "/etc/traintail/tls/ca.crt" }}
{{- $hub = merge $hub (dict "tls_cert" "/etc/traintail/tls/tls.crt" "tls_key" "/etc/traintail/tls/tls.key") }}
{{- end }}
{{- range list .Values.hub.options .Values.agent.options ((.Values.receiver).options | default dict) }}
{{- if or (hasKey . "notify") (hasKey . "routes") }}
{{- fail "a ConfigMap must not hold the URLs of direct messages: use notify.existingSecret and notify.routes" }}
{{- end }}
{{- end }}
{{- if (.Values.notify).existingSecret }}
{{- $hub = merge $hub (dict "routes" (.Values.notify).routes "page_url" (include "traintail.pageUrl" .)) }}
{{- else if (.Values.notify).routes }}
{{- fail "notify.routes needs notify.existingSecret, which holds their URLs" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "traintail.metadata" (list . "-config") | nindent 2 }}
data:
  {{- if (.Values.receiver).enabled }}
  {{- $receiver := pick $agent "listen" "state" "hub" "hub_ca" "rules" "select_namespace" }}
  {{- if .Values.receiver.tlsSecret }}
  {{- $receiver = merge $receiver (dict "tls_cert" "/etc/traintail/own-tls/tls.crt" "tls_key" "/etc/traintail/own-tls/tls.key") }}
  {{- end }}
  receiver.yaml: |
    {{- mergeOverwrite $receiver .Values.receiver.options | toYaml | nindent 4 }}
  {{- end }}
  agent.yaml: |
    {{- mergeOverwrite $agent .Values.agent.options | toYaml | nindent 4 }}
  hub.yaml: |
    {{- mergeOverwrite $hub .Values.hub.options | toYaml | nindent 4 }}
