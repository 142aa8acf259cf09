# What docker-compose.yml serves. docs/config.md has every key.

agents:
  demo:
    profile: coding

# A stdio server runs in mcp-registry's container, and so do its paths.
mcpServers:
  # memory:
  #   command: npx
  #   args: [-y, '@modelcontextprotocol/server-memory']
  #   tools:
  #     read_graph: { class: read }
  #     'create_*': { class: shared-write }
  #   grants:
  #     - { agent: demo }
  # tracker:
  #   url: https://tracker.example.com/mcp
  #   headers: { Authorization: 'Bearer ${secret:tracker-token}' }
  #   tools:
  #     '*': { class: external }
  #   grants:
  #     - { agent: demo }
