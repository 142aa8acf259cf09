# An overlay: toolgate serve --config toolgate.yaml --config production.yaml

environment: production

budgets:
  refunds: { limit: 500000 }
