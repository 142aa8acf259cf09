{{- define "toolgate.peer" -}}
- podSelector:
    matchLabels:
      {{- include "toolgate.selector" . | nindent 6 }}
{{- end }}

{{- define "toolgate.networkPolicy" -}}
{{- $policy := .root.Values.networkPolicy -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "toolgate.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "toolgate.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{ port: {{ .service.port }} }]
      {{- if and (eq .name "gateway") $policy.gatewayFrom }}
      from:
        {{- toYaml $policy.gatewayFrom | nindent 8 }}
      {{- end }}
      {{- range $name, $caller := .services }}
      {{- if has $.name $caller.calls }}
      from:
        {{- include "toolgate.peer" (dict "root" $.root "name" $name) | nindent 8 }}
      {{- end }}
      {{- end }}
    {{- with $policy.metricsFrom }}
    - ports: [{ port: 9464 }]
      from:
        {{- toYaml . | nindent 8 }}
    {{- end }}
  egress:
    # To any address, since a resolver may be a pod or the node.
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    {{- range .service.calls }}
    - ports: [{ port: {{ (get $.services .).port }} }]
      to:
        {{- include "toolgate.peer" (dict "root" $.root "name" .) | nindent 8 }}
    {{- end }}
    {{- with .root.Values.tracing.endpoint }}
    {{- $url := urlParse . }}
    - ports: [{ port: {{ regexFind ":[0-9]+$" $url.host | trimPrefix ":" | default (eq $url.scheme "https" | ternary 443 80) }} }]
      {{- with $policy.tracingTo }}
      to:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
    {{- with .own.egress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
{{- if .Values.networkPolicy.enabled }}
{{- include "toolgate.forEachService" (list . "toolgate.networkPolicy") }}
{{- end }}
