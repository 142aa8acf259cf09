{{- define "toolgate.environment" -}}
{{- $values := .root.Values }}
{{- $plain := dict "TOOLGATE_HOST" $values.listenAddress "TOOLGATE_PORT" .service.port "TOOLGATE_METRICS_PORT" 9464 "TOOLGATE_LOG_LEVEL" $values.logLevel }}
{{- with $values.tracing.endpoint }}
{{- $_ := set $plain "OTEL_EXPORTER_OTLP_ENDPOINT" . }}
{{- end }}
{{- range .service.calls }}
{{- $peer := get $.services . }}
{{- $host := include "toolgate.hostName" (dict "root" $.root "name" .) }}
{{- $_ := set $plain $peer.address (printf "%s:%v" $host $peer.port) }}
{{- end }}

{{- if eq .name "gateway" }}
{{- $short := include "toolgate.name" . }}
{{- $inNamespace := printf "%s.%s" $short .root.Release.Namespace }}
{{- $hosts := concat (list $short $inNamespace (printf "%s.svc" $inNamespace) (include "toolgate.hostName" .)) .own.allowedHosts }}
{{- $_ := set $plain "TOOLGATE_ALLOWED_HOSTS" (join "," $hosts) }}
{{- $_ := set $plain "TOOLGATE_PUBLIC_URL" $values.publicUrl }}
{{- else if eq .name "executor-host" }}
{{- $_ := set $plain "TOOLGATE_CONFIG" "/etc/toolgate/toolgate.yaml" }}
{{- $_ := set $plain "TOOLGATE_PUBLIC_URL" $values.publicUrl }}
{{- else if eq .name "tool-adapter" }}
{{- $_ := set $plain "TOOLGATE_DATA" "/var/lib/toolgate" }}
{{- if .own.engine.enabled }}
{{- $_ := set $plain "DOCKER_HOST" "unix:///run/engine/docker.sock" }}
{{- end }}
{{- end }}

{{- range $variable, $value := $plain }}
- name: {{ $variable }}
  value: {{ $value | quote }}
{{- end }}
{{- range $variable, $entry := .service.secrets }}
{{- $secret := get $values.secrets $entry }}
- name: {{ $variable }}
  valueFrom:
    secretKeyRef:
      name: {{ $secret.name | default $values.secrets.name | quote }}
      key: {{ $secret.key | quote }}
{{- end }}
{{- with .own.env }}
{{ toYaml . }}
{{- end }}
{{- end }}
