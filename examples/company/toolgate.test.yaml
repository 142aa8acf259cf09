config: toolgate.yaml

cases:
  - name: a refund under 50 dollars runs at once
    agent: support
    tool: mcp_pay_refund
    arguments: { amount: 4999 }
    expect: { verdict: auto, rule: small-refunds }

  - name: a larger one takes two people
    agent: support
    tool: mcp_pay_refund
    arguments: { amount: 5000 }
    expect: { verdict: approve, approvals: 2 }

  - name: one with no amount is never automatic
    agent: support
    tool: mcp_pay_refund
    expect: approve

  - name: a negative one is refused
    agent: support
    tool: mcp_pay_refund
    arguments: { amount: -1 }
    expect: { verdict: deny, code: invalid_arguments }

  - name: developers read tickets
    agent: ide
    user: sam
    groups: [developers]
    tool: mcp_tickets_get_ticket
    expect: allow

  - name: developers do not refund
    agent: ide
    user: sam
    groups: [developers]
    tool: mcp_pay_refund
    expect: deny

  - name: a comment runs at once
    agent: support
    tool: mcp_tickets_comment
    expect: { verdict: allow, class: shared-write }

  - name: after a ticket and a customer's record, a comment takes a person
    agent: support
    runLabels: [untrusted, private]
    tool: mcp_tickets_comment
    expect: { verdict: approve, class: external }
