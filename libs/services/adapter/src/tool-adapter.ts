import type { OnApplicationShutdown } from '@nestjs/common';
import {
  type Adapter,
  type AdapterRequest,
  type AdapterTool,
  BuiltinRunner,
  type Emit,
  type LeaseGrant,
  type Outcome,
  type SandboxToolContext,
  type ToolEvent,
} from '@toolgate/contracts';
import type { Leases } from '@toolgate/sandbox';
import { runtimeTools } from '@toolgate/tools-runtime';

export class ToolAdapter implements Adapter, OnApplicationShutdown {
  private readonly runner = new BuiltinRunner<Pick<SandboxToolContext, 'runInSandbox'>>(runtimeTools);

  constructor(private readonly leases: Leases) {}

  async describeTools(): Promise<AdapterTool[]> {
    const needs = await this.leases.needs();
    return this.runner.tools.map(({ descriptor }) => ({ descriptor, needs }));
  }

  lease({ runKey }: { runKey: string }): Promise<LeaseGrant> {
    return this.leases.take(runKey);
  }

  release({ runKey }: { runKey: string }): Promise<void> {
    return this.leases.release(runKey);
  }

  dispatch(request: AdapterRequest, emit: Emit<ToolEvent>): Promise<Outcome> {
    return this.runner.run(request, { runInSandbox: (command) => this.leases.run(request.leaseId, command) }, emit);
  }

  async cancel({ callId }: { callId: string }): Promise<void> {
    this.runner.cancel(callId);
  }

  onApplicationShutdown(): void {
    this.runner.cancelAll();
  }
}
