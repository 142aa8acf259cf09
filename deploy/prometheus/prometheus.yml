# Scrapes every replica of docker-compose.yml. compose.prometheus.yml runs it.
# The dashboard and the alert rules know each service by its job name.
global:
  scrape_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: toolgate-gateway
    dns_sd_configs: [{ names: [gateway], type: A, port: 9464, refresh_interval: 10s }]
  - job_name: toolgate-executor-host
    dns_sd_configs: [{ names: [executor-host], type: A, port: 9464, refresh_interval: 10s }]
  - job_name: toolgate-mcp-registry
    dns_sd_configs: [{ names: [mcp-registry], type: A, port: 9464, refresh_interval: 10s }]
  - job_name: toolgate-tool-adapter
    dns_sd_configs: [{ names: [tool-adapter], type: A, port: 9464, refresh_interval: 10s }]
