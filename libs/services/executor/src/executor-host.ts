import { setTimeout as sleep } from 'node:timers/promises';
import type { BeforeApplicationShutdown, OnApplicationShutdown } from '@nestjs/common';
import type { Executor } from '@toolgate/contracts';
import { repeat } from '@toolgate/jobs';
import { HEARTBEAT_MS } from '@toolgate/ledger';
import { openStore } from '@toolgate/store';
import { filterLog } from '@toolgate/telemetry';
import { accessApi } from './api/access-api.ts';
import { approvalsApi } from './api/approvals-api.ts';
import { auditApi } from './api/audit-api.ts';
import { type CallMachinery, callsApi, CANCELLED } from './api/calls-api.ts';
import { catalogApi } from './api/catalog-api.ts';
import { ActiveCalls } from './calls/active-calls.ts';
import { CallJobs, SWEEP_MS } from './calls/call-jobs.ts';
import { CallRunner } from './calls/call-runner.ts';
import { CallWatcher } from './calls/call-watcher.ts';
import { recoverCalls } from './calls/recover.ts';
import { assemble, type ExecutorOptions, type Parts, type Peers } from './parts.ts';
import { POLL_MS } from './tenants/snapshots.ts';

const DRAIN_MS = 25_000;
const LAST_RECEIPTS_MS = 3000;
const CLOSE_MS = 10_000;

/** The executor's life: it starts the parts and their background work, and stops them in order. */
export class ExecutorHost implements BeforeApplicationShutdown, OnApplicationShutdown {
  readonly api: Executor;
  private readonly machinery: CallMachinery;
  private readonly stopRepeating: (() => Promise<void>)[];

  static async start(options: ExecutorOptions, peers: Peers): Promise<ExecutorHost> {
    const parts = await assemble(await openStore(options.store), options, peers);
    const active = new ActiveCalls();
    await recoverCalls(parts, active);
    return new ExecutorHost(parts, active, options.operatorKeyHash);
  }

  private constructor(
    private readonly parts: Parts,
    active: ActiveCalls,
    operatorKeyHash: string,
  ) {
    const { snapshots, upstreams, owner } = parts;
    filterLog((line) => snapshots.all().reduce((text, { secrets }) => secrets.redactor.text(text), line));
    let hasStarted = false;
    const started = upstreams.tried().then(() => void (hasStarted = true));
    const runner = new CallRunner(parts, active);
    const jobs = new CallJobs(parts, runner, active);
    this.machinery = { runner, jobs, active, started, watcher: new CallWatcher(parts.calls, active) };

    this.stopRepeating = [
      repeat('reading changes from the store', POLL_MS, () => snapshots.refresh()),
      repeat('the heartbeat', HEARTBEAT_MS, async () => {
        await owner.beat();
        for (const callId of await owner.cancelRequests()) active.interrupt(callId, CANCELLED);
      }),
      repeat('the sweep', SWEEP_MS, async () => {
        await recoverCalls(parts, active);
        await jobs.sweep();
      }),
    ];

    this.api = {
      isReady: async () =>
        hasStarted &&
        !active.isDraining &&
        snapshots.confirm().then(
          () => true,
          () => false,
        ),
      ...accessApi(parts, operatorKeyHash),
      ...catalogApi(parts, started),
      ...callsApi(parts, this.machinery),
      ...approvalsApi(parts, this.machinery),
      ...auditApi(parts),
    };
  }

  async beforeApplicationShutdown(): Promise<void> {
    await this.machinery.active.drain(DRAIN_MS, LAST_RECEIPTS_MS);
    this.parts.upstreams.stop();
  }

  async onApplicationShutdown(): Promise<void> {
    const close = async (): Promise<void> => {
      await Promise.all([this.machinery.jobs.close(), ...this.stopRepeating.map((stop) => stop())]);
      await this.parts.owner.resign().catch(() => undefined);
      await this.parts.store.close();
    };
    // Everything that matters is committed, so a store that does not answer need not be waited for.
    await Promise.race([close(), sleep(CLOSE_MS, undefined, { ref: false })]);
  }
}
