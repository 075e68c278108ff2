{{- if .Values.agent.enabled }}
{{- $account := printf "%s-agent" (include "traintail.name" .) }}
{{- $role := printf "%s-%s" .Release.Namespace $account }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "traintail.metadata" (list . "-agent") | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $role }}
  labels:
    {{- include "traintail.labels" . | nindent 4 }}
rules:
  # A pod's labels name its job.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get]
  # A Ray pod names only its cluster, whose owner is the RayJob.
  - apiGroups: [ray.io]
    resources: [rayclusters]
    verbs: [get]
  {{- if .Values.agent.podStatus }}
  # A pod's status tells how its trainer ended.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  {{- if .Values.agent.podEvents }}
  # The diagnosis of a failure is written as an Event on its pod.
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
  {{- end }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $role }}
  labels:
    {{- include "traintail.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $role }}}
subjects:
  - {kind: ServiceAccount, name: {{ $account }}, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
