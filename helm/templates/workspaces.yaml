{{- $storage := .Values.toolAdapter.storage }}
{{- if and $storage.existingClaim (ne $storage.kind "shared") }}
{{- fail "toolAdapter.storage.existingClaim needs toolAdapter.storage.kind: shared." }}
{{- end }}
{{- if and (eq $storage.kind "shared") (not $storage.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "toolgate.metadata" (dict "root" . "name" "tool-adapter") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteMany]
  {{- with $storage.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ $storage.size }}
{{- end }}
