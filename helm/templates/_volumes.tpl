{{/* Each service's volumes, with where they are mounted. The root file system is read-only. */}}
{{- define "toolgate.volumes" -}}
tmp:
  path: /tmp
  source: { emptyDir: {} }
{{- if eq .name "executor-host" }}
config:
  path: /etc/toolgate
  source:
    configMap:
      name: {{ .root.Values.existingConfigMap | default (include "toolgate.name" .) | quote }}
{{- else if eq .name "mcp-registry" }}
home:
  path: /home/toolgate
  source: { emptyDir: {} }
{{- else if eq .name "tool-adapter" }}
workspaces:
  path: /var/lib/toolgate
  source:
    {{- if eq .own.storage.kind "shared" }}
    persistentVolumeClaim:
      claimName: {{ .own.storage.existingClaim | default (include "toolgate.name" .) | quote }}
    {{- else }}
    emptyDir:
      sizeLimit: {{ .own.storage.size }}
    {{- end }}
{{- if .own.engine.enabled }}
engine-socket:
  path: /run/engine
  source: { emptyDir: {} }
{{- end }}
{{- end }}
{{- end }}
