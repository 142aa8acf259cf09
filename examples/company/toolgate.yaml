# A support agent that refunds, and IDE agents that read tickets.
# Check it with: toolgate policy test examples/company/toolgate.test.yaml

groups:
  finance: { members: [alex, kim] }
  developers: {} # its members come from their tokens

mcpServers:
  pay:
    url: https://pay.example.com/mcp
    headers: { Authorization: 'Bearer ${secret:pay-token}' }
    tools:
      get_customer: { class: read, labels: [private] }
      refund: { class: spend }
    grants:
      - { agent: support }
  tickets:
    url: https://tickets.example.com/mcp
    headers: { Authorization: 'Bearer ${env:TICKETS_TOKEN}' }
    tools:
      'get_*': { class: read, labels: [untrusted] }
      comment: { class: shared-write, labels: [outbound] }
    grants:
      - { agent: support }
      - { group: developers, allow: ['get_*'] }

# Amounts are in cents.
approvals:
  auto:
    - name: small-refunds
      tools: [mcp_pay_refund]
      when: { amount: { lt: 5000 } }
  routes:
    - name: refunds
      tools: [mcp_pay_refund]
      approvers: [finance]
      count: 2
      excludeUser: true
      expiresIn: 8h

budgets:
  refunds: { tools: [mcp_pay_refund], cost: { argument: amount }, limit: 100000, per: day }

rateLimits:
  each-caller: { by: [agent, user], limit: 600, per: minute }
