{{/* A sidecar, so that it starts before the adapter and stops after it has drained. */}}
{{- define "toolgate.engine" -}}
name: engine
image: {{ .image | quote }}
restartPolicy: Always
# Naming dockerd keeps the image's entry point from also listening on TCP.
args: [dockerd, '--host=unix:///run/engine/docker.sock', '--group=1000']
securityContext:
  privileged: true
  runAsNonRoot: false
  runAsUser: 0
  runAsGroup: 0
startupProbe:
  exec:
    command: [docker, '--host=unix:///run/engine/docker.sock', version]
  periodSeconds: 2
  timeoutSeconds: 5
  failureThreshold: 60
resources:
  {{- toYaml .resources | nindent 2 }}
volumeMounts:
  - { name: engine-socket, mountPath: /run/engine }
  - { name: engine-data, mountPath: /var/lib/docker }
  # At the adapter's own path, since the engine resolves the source of a bind mount.
  - { name: workspaces, mountPath: /var/lib/toolgate }
{{- end }}
