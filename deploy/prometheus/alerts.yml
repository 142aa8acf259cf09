# For one installation of the four services, scraped under the job names in prometheus.yml.
groups:
  - name: toolgate-availability
    rules:
      - alert: ToolgateServiceDown
        expr: |
          max by (job) (up{job=~"toolgate-.+"}) == 0
          or absent(up{job="toolgate-gateway"})
          or absent(up{job="toolgate-executor-host"})
          or absent(up{job="toolgate-mcp-registry"})
          or absent(up{job="toolgate-tool-adapter"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No replica of {{ $labels.job }} can be scraped.

      - alert: ToolgateLinkDown
        expr: min by (job, peer) (toolgate_link_replicas) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A replica of {{ $labels.job }} reaches no {{ $labels.peer }}. Check the address, the key and the network.

      - alert: ToolgateStoreDown
        expr: min(toolgate_store_up) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: An executor cannot reach Postgres, and refuses new calls.

      - alert: ToolgateRedisDown
        expr: min(toolgate_redis_up) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: An executor cannot reach Redis. Jobs are late, and none is lost.

      - alert: ToolgateUpstreamDown
        expr: max by (tenant, server) (toolgate_upstream_up) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The server {{ $labels.server }} of {{ $labels.tenant }} is down. `toolgate servers` says why.

      - alert: ToolgateGatewayErrors
        expr: |
          sum(rate(toolgate_http_requests_total{status=~"5.."}[5m]))
          / sum(rate(toolgate_http_requests_total[5m])) > 0.05
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: The gateway answers over 5% of requests with a 5xx status.

  - name: toolgate-calls
    rules:
      - alert: ToolgateCallsUnsettled
        expr: max(toolgate_calls_unsettled) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Uncertain calls wait for a person to settle them. `toolgate resolve` lists them.

      - alert: ToolgateRepliesLost
        # A process's counter first appears with its first loss, which `increase` cannot see.
        expr: |
          sum by (peer) (
            (toolgate_link_lost_replies_total unless last_over_time(toolgate_link_lost_replies_total[1h] offset 10m))
            or increase(toolgate_link_lost_replies_total[10m])
          ) > 0
        labels: { severity: warning }
        annotations:
          summary: Replies from the {{ $labels.peer }} were lost, so calls may have ended uncertain.

      - alert: ToolgateCallsFailing
        expr: |
          sum by (tenant, source) (rate(toolgate_calls_total{status=~"failed|uncertain"}[5m]))
          / sum by (tenant, source) (rate(toolgate_calls_total{status=~"succeeded|failed|uncertain"}[5m])) > 0.25
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Over a quarter of the {{ $labels.source }} calls that {{ $labels.tenant }} runs do not succeed.

  - name: toolgate-capacity
    rules:
      - alert: ToolgateOverloaded
        expr: sum by (job, limit) (rate(toolgate_overload_refusals_total[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.job }} keeps refusing requests at its {{ $labels.limit }} limit.'

      - alert: ToolgateOutboxBacklog
        # The least in the window, so that a burst which drains does not count.
        expr: max(min_over_time(toolgate_outbox_rows[5m])) > 10000
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The log, events and webhooks are falling behind the receipts.

      - alert: ToolgateEventLoopSlow
        expr: max by (job) (nodejs_eventloop_lag_p99_seconds{job=~"toolgate-.+"}) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A replica of {{ $labels.job }} is short of CPU. Add replicas.
