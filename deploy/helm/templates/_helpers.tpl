{{- define "traintail.name" -}}
{{- ternary .Release.Name (printf "%s-traintail" .Release.Name) (contains "traintail" .Release.Name) | trunc 50 | trimSuffix "-" -}}
{{- end }}

{{- define "traintail.selector" -}}
app.kubernetes.io/name: traintail
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "traintail.labels" -}}
{{ include "traintail.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{/* Takes the root and the name's suffix. Further labels may follow it. */}}
{{- define "traintail.metadata" -}}
{{- $root := first . -}}
name: {{ include "traintail.name" $root }}{{ last . }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "traintail.labels" $root | nindent 2 }}
{{- end }}

{{- define "traintail.image" -}}
{{ required "set image.repository to where you pushed the image of deploy/Dockerfile" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{- define "traintail.secret" -}}
{{ .Values.existingSecret | default (include "traintail.name" .) }}
{{- end }}

{{- define "traintail.hubHost" -}}
{{ include "traintail.name" . }}-hub.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "traintail.hubUrl" -}}
{{ if .Values.hub.tlsSecret }}https{{ else }}http{{ end }}://{{ include "traintail.hubHost" . }}:9877
{{- end }}

{{- define "traintail.pageUrl" -}}
{{- $ingress := printf "%s://%s" (ternary "http" "https" (empty .Values.ingress.tlsSecret)) .Values.ingress.host -}}
{{- .Values.pageUrl | default (ternary $ingress "http://127.0.0.1:9877" .Values.ingress.enabled) | trimSuffix "/" -}}
{{- end }}

{{/* Takes the root and a generated file, whose links lead to the default address. */}}
{{- define "traintail.withLinks" -}}
{{- $url := include "traintail.pageUrl" (first .) -}}
{{- (first .).Files.Get (last .) | required (printf "%s is missing from the chart" (last .)) | replace "http://127.0.0.1:9877" $url -}}
{{- end }}

{{/* Takes the root and the values of the agent or the hub. */}}
{{- define "traintail.podSettings" -}}
enableServiceLinks: false
{{- with (first .).Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
nodeSelector:
  {{- merge (dict) ((last .).nodeSelector | default dict) (dict "kubernetes.io/os" "linux") | toYaml | nindent 2 }}
{{- range $key, $value := pick (last .) "tolerations" "priorityClassName" }}
{{- if $value }}
{{ dict $key $value | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{/* An agent's node needs one of these labels, if there are any. */}}
{{- define "traintail.gpuNodeLabels" -}}
{{- if .Values.agent.gpuNodeLabels }}
{{ toYaml .Values.agent.gpuNodeLabels }}
{{- else if .Values.agent.gpuNodesOnly }}
- nvidia.com/gpu.present
- feature.node.kubernetes.io/pci-10de.present
- feature.node.kubernetes.io/pci-0300_10de.present
- feature.node.kubernetes.io/pci-0302_10de.present
- feature.node.kubernetes.io/amd-gpu
- cloud.google.com/gke-accelerator
- k8s.amazonaws.com/accelerator
- karpenter.k8s.aws/instance-gpu-count
- eks.amazonaws.com/instance-gpu-count
- kubernetes.azure.com/accelerator
{{- end }}
{{- end }}

{{/* This is empty unless agents read only training pods. Values that choose nodes or pods get all that they choose. */}}
{{- define "traintail.trainingOnly" -}}
{{- $select := .Values.agent.select | default dict }}
{{- $hasChosen := or .Values.agent.gpuNodesOnly (hasKey .Values.agent "gpuNodeLabels") }}
{{- range concat ($select.namespaces | default list) ($select.labels | default list) ($select.annotations | default list) }}
{{- $hasChosen = or $hasChosen (not (hasPrefix "!" .)) }}
{{- end }}
{{- $wanted := toString $select.trainingOnly }}
{{- if or (eq $wanted "true") (and (eq $wanted "auto") (not $hasChosen)) }}true{{ end }}
{{- end }}

{{/* Takes the root and the scheme. */}}
{{- define "traintail.container" -}}
{{- $root := first . -}}
image: {{ include "traintail.image" $root | quote }}
imagePullPolicy: {{ $root.Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
ports:
  - {name: http, containerPort: 9877}
startupProbe:
  httpGet: {path: /healthz, port: http, scheme: {{ last . }}}
  periodSeconds: 5
  timeoutSeconds: 5
  failureThreshold: 60
livenessProbe:
  httpGet: {path: /healthz, port: http, scheme: {{ last . }}}
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /readyz, port: http, scheme: {{ last . }}}
  timeoutSeconds: 5
{{- end }}

{{- define "traintail.confined" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities:
  drop: [ALL]
{{- end }}

{{/* The agent and the receiver both read logs with the site's rules, and send to the hub. */}}
{{- define "traintail.readerMounts" -}}
- {name: state, mountPath: /var/lib/traintail}
- {name: config, mountPath: /etc/traintail/config, readOnly: true}
{{- if .Values.rules }}
- {name: rules, mountPath: /etc/traintail/rules, readOnly: true}
{{- end }}
{{- if .Values.hub.tlsSecret }}
- {name: tls, mountPath: /etc/traintail/tls, readOnly: true}
{{- end }}
{{- end }}

{{- define "traintail.readerVolumes" -}}
- name: config
  configMap: {name: {{ include "traintail.name" . }}-config}
{{- if .Values.rules }}
- name: rules
  configMap: {name: {{ include "traintail.name" . }}-rules}
{{- end }}
{{- with .Values.hub.tlsSecret }}
{{- /* `items` hides the hub's key. A mount with subPath would too, but the kubelet never updates one. */}}
- name: tls
  secret:
    secretName: {{ . | quote }}
    items: [{key: ca.crt, path: ca.crt}]
{{- end }}
{{- end }}
