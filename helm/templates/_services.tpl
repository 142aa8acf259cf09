{{/* What differs between the services. `calls` lists the services that each dials. */}}
{{- define "toolgate.services" -}}
gateway:
  values: gateway
  port: 7423
  calls: [executor-host]
  secrets:
    TOOLGATE_EXECUTOR_KEY: executorKey
executor-host:
  values: executorHost
  port: 7424
  address: TOOLGATE_EXECUTOR_ADDRESS
  calls: [mcp-registry, tool-adapter]
  secrets:
    TOOLGATE_DATABASE_URL: databaseUrl
    {{- if .Values.redis.enabled }}
    TOOLGATE_REDIS_URL: redisUrl
    {{- end }}
    TOOLGATE_MASTER_KEY: masterKey
    TOOLGATE_ADMIN_KEY: adminKey
    TOOLGATE_EXECUTOR_KEY: executorKey
    TOOLGATE_REGISTRY_KEY: registryKey
    TOOLGATE_ADAPTER_KEY: adapterKey
mcp-registry:
  values: mcpRegistry
  port: 7425
  address: TOOLGATE_REGISTRY_ADDRESS
  calls: []
  secrets:
    TOOLGATE_REGISTRY_KEY: registryKey
tool-adapter:
  values: toolAdapter
  port: 7426
  address: TOOLGATE_ADAPTER_ADDRESS
  calls: []
  secrets:
    TOOLGATE_ADAPTER_KEY: adapterKey
{{- end }}

{{/* Renders the template named second for each service, with .root, .name, .own (its values), .service and .services. */}}
{{- define "toolgate.forEachService" -}}
{{- $root := index . 0 }}
{{- $template := index . 1 }}
{{- $services := include "toolgate.services" $root | fromYaml }}
{{- range $name, $service := $services }}
---
{{ include $template (dict "root" $root "name" $name "own" (get $root.Values $service.values) "service" $service "services" $services) }}
{{- end }}
{{- end }}
