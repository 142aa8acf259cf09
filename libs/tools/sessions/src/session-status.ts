import { type BuiltinTool, type SessionToolContext, structuredResult } from '@toolgate/contracts';

export const sessionStatus: BuiltinTool<SessionToolContext> = {
  descriptor: {
    name: 'session_status',
    description:
      'Tell who you are calling as: your tenant, agent name and user, the environment, and the run that your calls belong to.',
    inputSchema: { type: 'object', properties: {}, additionalProperties: false },
    outputSchema: {
      type: 'object',
      properties: {
        tenant: { type: 'string' },
        agent: { type: 'string' },
        user: { type: ['string', 'null'] },
        environment: { type: 'string' },
        runId: { type: 'string' },
        runStartedAt: { type: 'string' },
      },
      required: ['tenant', 'agent', 'user', 'environment', 'runId', 'runStartedAt'],
    },
    class: 'read',
    risk: 'low',
    group: 'sessions',
    limits: { timeout: '10s' },
  },

  async run(_args, { run: { tenant, agent, user, id, createdAt }, environment }) {
    return structuredResult({ tenant, agent, user, environment, runId: id, runStartedAt: createdAt });
  },
};
