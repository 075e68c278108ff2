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
{{- range $key, $value := pick (last .) "nodeSelector" "tolerations" "priorityClassName" }}
{{- if $value }}
{{ dict $key $value | toYaml }}
{{- end }}
{{- end }}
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
- name: tls
  secret:
    secretName: {{ . | quote }}
    items: [{key: ca.crt, path: ca.crt}]
{{- end }}
{{- end }}
