{{- if and .Values.config .Values.existingConfigMap }}
{{- fail "Set config or existingConfigMap, not both." }}
{{- end }}
{{- if not .Values.existingConfigMap }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "toolgate.metadata" (dict "root" . "name" "executor-host") | nindent 2 }}
data:
  toolgate.yaml: {{ .Values.config | toJson }}
{{- end }}
