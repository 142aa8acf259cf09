# Only what is required.
image:
  repository: registry.example.com/toolgate
publicUrl: https://toolgate.example.com
secrets:
  name: toolgate
