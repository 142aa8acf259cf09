import { setTimeout as sleep } from 'node:timers/promises';
import type { BeforeApplicationShutdown, OnApplicationShutdown } from '@nestjs/common';
import type { Executor } from '@toolgate/contracts';
import { openStore } from '@toolgate/store';
import { filterLog } from '@toolgate/telemetry';
import { accessApi } from './api/access-api.ts';
import { approvalsApi } from './api/approvals-api.ts';
import { auditApi } from './api/audit-api.ts';
import { type CallMachinery, callsApi } from './api/calls-api.ts';
import { catalogApi } from './api/catalog-api.ts';
import { operatorApi } from './api/operator-api.ts';
import { ActiveCalls } from './calls/active-calls.ts';
import { CallJobs } from './calls/call-jobs.ts';
import { CallRunner } from './calls/call-runner.ts';
import { CallWatcher } from './calls/call-watcher.ts';
import { recoverCalls } from './calls/recover.ts';
import { publishCheckpoint } from './events/publish-checkpoint.ts';
import { assemble, type ExecutorOptions, type Parts, type Peers } from './parts.ts';
import { startUpkeep } from './upkeep.ts';

const DRAIN_MS = 25_000;
const LAST_RECEIPTS_MS = 3000;
const CLOSE_MS = 10_000;

/** The executor's life: it starts the parts and their background work, and stops them in order. */
export class ExecutorHost implements BeforeApplicationShutdown, OnApplicationShutdown {
  readonly api: Executor;
  private readonly machinery: CallMachinery;
  private readonly stopUpkeep: () => Promise<void>;

  static async start(options: ExecutorOptions, peers: Peers): Promise<ExecutorHost> {
    const parts = await assemble(await openStore(options.store), options, peers);
    const active = new ActiveCalls();
    await recoverCalls(parts, active);
    return new ExecutorHost(parts, active, options);
  }

  private constructor(
    private readonly parts: Parts,
    active: ActiveCalls,
    { operatorKeyHash, dataFolder }: ExecutorOptions,
  ) {
    const { snapshots, upstreams } = parts;
    filterLog((line) => snapshots.all().reduce((text, { secrets }) => secrets.redactor.text(text), line));
    let hasStarted = false;
    const started = upstreams.tried().then(() => void (hasStarted = true));
    const runner = new CallRunner(parts, active);
    const jobs = new CallJobs(parts, runner, active);
    this.machinery = { runner, jobs, active, started, watcher: new CallWatcher(parts.calls, active) };

    this.stopUpkeep = startUpkeep(parts, this.machinery);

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
      ...operatorApi(parts, dataFolder),
    };
  }

  async beforeApplicationShutdown(): Promise<void> {
    await this.machinery.active.drain(DRAIN_MS, LAST_RECEIPTS_MS);
    this.parts.upstreams.stop();
  }

  async onApplicationShutdown(): Promise<void> {
    const close = async (): Promise<void> => {
      await Promise.all([this.machinery.jobs.close(), this.parts.courier.close(), this.stopUpkeep()]);
      // The last entries get their checkpoint too, however short this process's life was.
      const withFile = this.parts.snapshots.all().filter(({ config }) => config.audit.checkpoints.file !== undefined);
      await Promise.allSettled(withFile.map((snapshot) => publishCheckpoint(snapshot, this.parts)));
      await this.parts.owner.resign().catch(() => undefined);
      await this.parts.store.close();
    };
    // Everything that matters is committed, so a store that does not answer need not be waited for.
    await Promise.race([close(), sleep(CLOSE_MS, undefined, { ref: false })]);
  }
}
