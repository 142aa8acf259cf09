{{- define "toolgate.service" -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "toolgate.metadata" . | nindent 2 }}
  {{- with dig "service" "annotations" dict .own }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  selector:
    {{- include "toolgate.selector" . | nindent 4 }}
  {{- if eq .name "gateway" }}
  type: {{ .own.service.type }}
  ports:
    - { name: http, port: {{ .own.service.port }}, targetPort: service }
  {{- else }}
  # Callers connect to each replica and check its health themselves. One that is draining must stay resolvable.
  clusterIP: None
  publishNotReadyAddresses: true
  ports:
    - { name: tcp-link, port: {{ .service.port }}, targetPort: service }
  {{- end }}
{{- end }}
{{- include "toolgate.forEachService" (list . "toolgate.service") }}
