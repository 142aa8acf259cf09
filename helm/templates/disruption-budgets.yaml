{{- define "toolgate.disruptionBudget" -}}
{{- if .own.disruptionBudget.enabled -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "toolgate.metadata" . | nindent 2 }}
spec:
  maxUnavailable: {{ .own.disruptionBudget.maxUnavailable }}
  # Pods are unready while Postgres is down, which must not block draining a node.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "toolgate.selector" . | nindent 6 }}
{{- end }}
{{- end }}
{{- include "toolgate.forEachService" (list . "toolgate.disruptionBudget") }}
