import type { OnApplicationShutdown } from '@nestjs/common';
import type {
  ConnectionEnd,
  Discovery,
  Emit,
  Launch,
  Outcome,
  Registry,
  ToolEvent,
  UpstreamRequest,
} from '@toolgate/contracts';
import { Connection } from './connection.ts';

export class McpServerRegistry implements Registry, OnApplicationShutdown {
  private readonly connections = new Map<string, Connection>();

  async connect(
    { connectionId, launch }: { connectionId: string; launch: Launch },
    emit: Emit<Discovery>,
  ): Promise<ConnectionEnd> {
    const connection = new Connection(launch, emit);
    this.connections.set(connectionId, connection);
    try {
      return await connection.run();
    } finally {
      this.connections.delete(connectionId);
    }
  }

  async disconnect({ connectionId }: { connectionId: string }): Promise<void> {
    this.connections.get(connectionId)?.retire('It was disconnected.');
  }

  async dispatch(request: UpstreamRequest, emit: Emit<ToolEvent>): Promise<Outcome> {
    const connection = this.connections.get(request.connectionId);
    if (!connection)
      return { kind: 'not_run', code: 'upstream_unavailable', message: 'The connection has ended.', expired: true };
    return connection.call(request, emit);
  }

  async cancel({ callId, keepListening = false }: { callId: string; keepListening?: boolean }): Promise<void> {
    for (const connection of this.connections.values()) connection.cancel(callId, keepListening);
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([...this.connections.values()].map((connection) => connection.close('Toolgate is stopping.')));
  }
}
