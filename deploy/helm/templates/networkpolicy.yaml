{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "traintail.metadata" (list . "") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "traintail.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: http
      from:
        - podSelector:
            matchLabels:
              {{- include "traintail.selector" . | nindent 14 }}
        - namespaceSelector: {}
          podSelector:
            matchLabels:
              traintail/sidecar: "true"
        {{- range .Values.networkPolicy.nodeCidrs }}
        - ipBlock: {cidr: {{ . | quote }}}
        {{- end }}
        {{- with .Values.networkPolicy.from }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
