{{- define "toolgate.autoscaler" -}}
{{- if .own.autoscaling.enabled }}
{{- if gt (int .own.autoscaling.minReplicas) (int .own.autoscaling.maxReplicas) }}
{{- fail (printf "%s.autoscaling.minReplicas is over maxReplicas." .service.values) }}
{{- end -}}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "toolgate.metadata" . | nindent 2 }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ include "toolgate.name" . }}
  minReplicas: {{ .own.autoscaling.minReplicas }}
  maxReplicas: {{ .own.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: {{ .own.autoscaling.targetCpuPercent }} }
  behavior:
    # One at a time, since each takes its sessions and leases with it.
    scaleDown:
      policies:
        - { type: Pods, value: 1, periodSeconds: 60 }
{{- end }}
{{- end }}
{{- include "toolgate.forEachService" (list . "toolgate.autoscaler") }}
