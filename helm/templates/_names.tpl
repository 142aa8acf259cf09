{{/* These take .root and .name. A release's name has at most 53 characters, and a Service's 63. */}}
{{- define "toolgate.name" -}}
{{- $release := .root.Release.Name }}
{{- if gt (len $release) 49 }}
{{- $release = printf "%s-%s" (trunc 40 $release) (sha256sum $release | trunc 8) }}
{{- end }}
{{- printf "%s-%s" $release .name }}
{{- end }}

{{- define "toolgate.hostName" -}}
{{ include "toolgate.name" . }}.{{ .root.Release.Namespace }}.svc.{{ .root.Values.clusterDomain }}
{{- end }}

{{- define "toolgate.selector" -}}
app.kubernetes.io/name: toolgate
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .name }}
{{- end }}

{{- define "toolgate.labels" -}}
{{ include "toolgate.selector" . }}
app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- end }}

{{- define "toolgate.metadata" -}}
name: {{ include "toolgate.name" . }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "toolgate.labels" . | nindent 2 }}
{{- end }}
