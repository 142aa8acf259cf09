/** The settings that are secret, by the service that may have them. */
export const SECRETS_OF = {
  gateway: ['TOOLGATE_EXECUTOR_KEY'],
  'executor-host': [
    'TOOLGATE_ADAPTER_KEY',
    'TOOLGATE_ADMIN_KEY',
    'TOOLGATE_DATABASE_URL',
    'TOOLGATE_EXECUTOR_KEY',
    'TOOLGATE_MASTER_KEY',
    'TOOLGATE_REDIS_URL',
    'TOOLGATE_REGISTRY_KEY',
  ],
  'mcp-registry': ['TOOLGATE_REGISTRY_KEY'],
  'tool-adapter': ['TOOLGATE_ADAPTER_KEY'],
};
