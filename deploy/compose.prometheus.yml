# Adds a Prometheus that scrapes every replica and evaluates the alert rules. It asks for no key.
services:
  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    cap_drop: [ALL]
    security_opt: ['no-new-privileges:true']
    ports: ['127.0.0.1:9090:9090']
    volumes: ['./deploy/prometheus:/etc/prometheus:ro', 'prometheus:/prometheus']
    networks: [gateway, registry, adapter]

volumes:
  prometheus:
