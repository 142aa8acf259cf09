# The caller is the agent `coder`, acting for `sam`. The built-in tools are session_status (group sessions), exec
# (runtime), web_fetch (web) and message (messaging). `grants` are those of the server `files`, which has read and write.

no config gives the minimal profile:
  tools: [session_status]
"step 1: the tenant's profile":
  permissions: { profile: messaging }
  tools: [session_status, web_fetch, message]
"step 1: the agent's profile replaces the tenant's":
  permissions: { profile: messaging }
  agents: { coder: { profile: coding }, other: { profile: full } }
  tools: [session_status, exec, web_fetch]
"step 2: the tenant's override for the provider replaces the profile":
  permissions: { byProvider: { acme: { profile: minimal } } }
  agents: { coder: { profile: full, provider: acme } }
  tools: [session_status]
"step 2: the agent's override beats the tenant's":
  permissions: { byProvider: { acme: { profile: minimal } } }
  agents: { coder: { provider: acme, byProvider: { acme: { profile: coding } } } }
  tools: [session_status, exec, web_fetch]
"another provider's override does nothing":
  permissions: { byProvider: { acme: { profile: full, allow: [] } } }
  agents: { coder: { provider: constructor } }
  tools: [session_status]
"step 3: the tenant's allow list narrows, and adds nothing":
  permissions: { profile: coding, allow: [exec, message] }
  grants: [{ agent: coder }]
  tools: [exec]
'step 4: the tenant by provider':
  permissions: { profile: full, byProvider: { acme: { allow: ['group:web'] } } }
  agents: { coder: { provider: acme } }
  tools: [web_fetch]
"step 5: the agent's allow list narrows the tenant's":
  permissions: { profile: full, allow: [exec, message] }
  agents: { coder: { allow: ['*e*_*', exec] } }
  tools: [exec]
'step 6: the agent by provider':
  agents: { coder: { profile: full, provider: acme, byProvider: { acme: { allow: [message] } } } }
  tools: [message]
"step 7: the agent's and the user's groups are taken together":
  permissions: { profile: full }
  groups:
    a: { members: [coder], allow: [exec] }
    b: { members: [sam], allow: [message] }
    c: { members: [sam] }
    d: { members: [kim], allow: ['*'] }
  tools: [exec, message]
an empty allow list allows nothing:
  permissions: { profile: full, allow: [] }
  tools: []

every level denies:
  permissions: { profile: full, deny: [exec] }
  agents: { coder: { allow: ['*'], deny: ['group:web'] } }
  groups: { a: { members: [sam], deny: ['mess*', 'group:mcp:files'] } }
  grants: [{ agent: coder }]
  tools: [session_status]
members can be globs:
  groups: { a: { members: ['cod*'], deny: ['*'] } }
  tools: []

"the tenant's alsoAllow passes the profile and its own lists":
  permissions: { allow: [], deny: [exec], alsoAllow: [exec] }
  tools: [exec]
"the agent's alsoAllow passes the profile and its own lists":
  agents: { coder: { allow: [], deny: [exec], alsoAllow: [exec] } }
  tools: [exec]
"the agent's alsoAllow does not pass the tenant's lists":
  permissions: { allow: [exec, message], deny: [exec] }
  agents: { coder: { alsoAllow: ['*'] } }
  tools: [message]
"the tenant's alsoAllow does not pass the agent's lists":
  permissions: { alsoAllow: ['*'] }
  agents: { coder: { allow: [exec, message], deny: [exec] } }
  tools: [message]
"alsoAllow does not pass a group's lists":
  permissions: { alsoAllow: ['*'] }
  agents: { coder: { alsoAllow: ['*'] } }
  groups: { a: { members: [sam], allow: [exec, message], deny: [exec] } }
  tools: [message]

'no grant, no MCP tool':
  permissions: { profile: full, alsoAllow: ['mcp_*'] }
  grants: [{ agent: sam }, { user: coder }]
  tools: [session_status, exec, web_fetch, message]
a grant adds to any profile:
  grants: [{ agent: 'cod*' }]
  tools: [session_status, mcp_files_read, mcp_files_write]
"a grant uses the upstream's own names":
  grants: [{ user: sam, allow: ['re*', mcp_files_write] }]
  tools: [session_status, mcp_files_read]
a grant to a group:
  groups: { a: { members: [sam] }, b: { members: [kim] } }
  grants: [{ group: a, allow: [write] }, { group: b }]
  tools: [session_status, mcp_files_write]
among grants, deny wins:
  grants: [{ agent: coder, allow: [read, write] }, { user: sam, deny: [write] }]
  tools: [session_status, mcp_files_read]
