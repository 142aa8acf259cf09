apiVersion: v2
name: toolgate
description: A governed gateway between AI agents and their tools, as four services on your Postgres and Redis
type: application
version: 0.1.0
appVersion: 0.1.0
# For the preStop sleep, appArmorProfile and sidecar containers.
kubeVersion: '>=1.30.0-0'
