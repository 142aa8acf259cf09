# Autoscaled behind an Ingress, with shared workspaces, exec, monitoring and narrow network policies.
image:
  repository: registry.example.com/toolgate
  tag: 0.1.0
  pullSecrets: [registry]
publicUrl: https://toolgate.example.com
secrets:
  name: toolgate
  databaseUrl: { name: postgres-app, key: uri }
config: |
  environment: production
  agents:
    coder: { profile: coding }
tracing:
  endpoint: http://collector.monitoring:4318
podMonitor:
  enabled: true
  labels: { release: prometheus }
ingress:
  enabled: true
  className: traefik
  annotations: { cert-manager.io/cluster-issuer: letsencrypt }
  tlsSecret: toolgate-tls
networkPolicy:
  gatewayFrom:
    - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: ingress } }
  metricsFrom: &monitoring
    - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: monitoring } }
  tracingTo: *monitoring
gateway:
  autoscaling: { enabled: true }
  allowedHosts: [tools.internal.example.com]
  env:
    - { name: TOOLGATE_MAX_REQUESTS, value: '2000' }
executorHost:
  autoscaling: { enabled: true, minReplicas: 3 }
  disruptionBudget: { maxUnavailable: 25% }
  egress:
    - to:
        - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: databases } }
    - ports: [{ port: 443 }, { port: 587 }]
mcpRegistry:
  autoscaling: { enabled: true }
  image: registry.example.com/toolgate-with-servers:0.1.0
  volumes:
    - { name: docs, persistentVolumeClaim: { claimName: docs } }
  volumeMounts:
    - { name: docs, mountPath: /srv/docs, readOnly: true }
toolAdapter:
  autoscaling: { enabled: true }
  storage: { kind: shared, size: 100Gi, storageClass: cephfs }
  bubblewrap: { enabled: true }
  podLabels: { example.com/runs-code: 'true' }
  nodeSelector: { example.com/pool: sandboxes }
  tolerations:
    - { key: example.com/sandboxes, operator: Exists }
