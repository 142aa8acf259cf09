# What `npm start` serves: the real filesystem MCP server, on the folder beside this file.

agents:
  demo:
    profile: coding

mcpServers:
  files:
    command: mcp-server-filesystem
    args: [files]
    tools:
      'read_*': { class: read }
      'list_*': { class: read }
      search_files: { class: read }
      write_file: { class: shared-write, forceApproval: true }
    grants:
      - { agent: demo }

rules:
  - name: no-dotenv
    tools: ['mcp_files_*']
    when: { path: { glob: '**/.env' } }
    effect: deny
  - name: no-dotenv-among-many
    tools: [mcp_files_read_multiple_files]
    when: { paths: { glob: '**/.env' } }
    effect: deny
