import {
  actorOf,
  type As,
  type CallsApi,
  type CallState,
  type CallStatus,
  isOpen,
  type Principal,
  Refusal,
  type Run,
  type RunQuery,
  type StartCall,
} from '@toolgate/contracts';
import { runKey } from '@toolgate/identity';
import { type CallRecord, requestOf } from '@toolgate/ledger';
import type { ActiveCalls } from '../calls/active-calls.ts';
import type { CallJobs } from '../calls/call-jobs.ts';
import type { CallRunner, Started } from '../calls/call-runner.ts';
import type { CallWatcher } from '../calls/call-watcher.ts';
import type { Parts } from '../parts.ts';
import { requireAgent, requireApprover, scopeOf } from './scope.ts';

export interface CallMachinery {
  runner: CallRunner;
  watcher: CallWatcher;
  active: ActiveCalls;
  jobs: CallJobs;
  /** Resolves once the servers have been tried. */
  started: Promise<void>;
}

type Needs = Pick<
  Parts,
  | 'calls'
  | 'ledger'
  | 'owner'
  | 'approvals'
  | 'runs'
  | 'adapters'
  | 'snapshots'
  | 'aftermath'
  | 'changes'
  | 'upstreams'
  | 'abandonedWaits'
  | 'broker'
>;

export const CANCELLED = 'The call was cancelled.';
const CANCEL_WAIT_MS = 5000;

const hasEnded = (status: CallStatus): boolean => !isOpen(status);

export function callsApi(parts: Needs, { runner, watcher, active, jobs, started }: CallMachinery): CallsApi {
  const { calls, ledger, owner, approvals, runs, adapters, snapshots, aftermath, changes, upstreams, abandonedWaits } =
    parts;

  const findRun = (principal: Principal, id: string, query: RunQuery): Promise<Run> =>
    runs.find(
      principal.tenant,
      id,
      principal.role === 'agent' ? { agent: principal.subject, user: principal.user ?? '' } : query,
    );

  const answer = async ({ principal, waitMs }: As<StartCall>, outcome: Started): Promise<CallState> => {
    if (outcome.see === undefined) {
      jobs.follow(outcome.record);
      if (waitMs === null || outcome.record.status !== 'awaiting_approval') return describeCall(outcome.record);
    }
    // A call that joins another is answered as that one would be.
    const id = outcome.see === undefined ? outcome.record.facts.callId : outcome.see;
    const isEnough = waitMs === null ? (status: CallStatus): boolean => status !== 'running' : hasEnded;
    // A call that exists must not be answered as `unavailable`, which says that there is none.
    const asKnown = (error: unknown): CallRecord | Promise<never> => outcome.record ?? Promise.reject(error);
    return describeCall(await watcher.wait(scopeOf(principal), id, waitMs ?? Infinity, isEnough).catch(asKnown));
  };

  return {
    async startCall(request, emit) {
      requireAgent(request.principal);
      await started;
      await upstreams.settled(request.principal.tenant);
      return answer(request, await runner.start(request, emit));
    },

    async findLostCall(request) {
      requireAgent(request.principal);
      return answer(request, await runner.findLost(request));
    },

    async getCall({ principal, id, waitMs, orApproved }) {
      // While this process is taking an approved call up, there is nothing for its caller to do but wait.
      const isEnough = (status: CallStatus): boolean =>
        hasEnded(status) || (orApproved === true && status === 'approved' && !active.get(id));
      return describeCall(await watcher.wait(scopeOf(principal), id, waitMs, isEnough));
    },

    async resumeCall({ principal, id }, emit) {
      requireAgent(principal);
      await started;
      const record = await watcher.read(scopeOf(principal), id);
      if (record.status !== 'approved') return describeCall(record);
      const outcome = await runner.resume(principal.tenant, id, { emit, waitMs: null });
      return describeCall(outcome.record ?? (await watcher.read(scopeOf(principal), id)));
    },

    markDelivered: ({ principal, id }) => approvals.markDelivered(scopeOf(principal), id),

    abandonWait: ({ waiter }) => abandonedWaits.add(waiter),
    timesAbandoned: ({ waiter }) => abandonedWaits.times(waiter),

    async listCalls({ principal, query }) {
      const { items, nextCursor } = await calls.list(scopeOf(principal), query);
      return { items: items.map(describeCall), nextCursor };
    },

    async cancelCall({ principal, id }) {
      const scope = scopeOf(principal);
      let record = await watcher.read(scope, id);
      // A held call may move on while it is being cancelled, so its state is read again until a write holds.
      while (record.status === 'awaiting_approval' || record.status === 'approved') {
        record =
          (await ledger.end(record, { status: 'cancelled', stage: 'approve', message: CANCELLED })) ??
          (await watcher.read(scope, id));
      }
      active.changed.wakeEverywhere(id);
      if (record.status !== 'running') return describeCall(record);
      if (active.get(id)) active.interrupt(id, CANCELLED);
      else {
        await owner.requestCancel(scope.tenant, id);
        parts.broker.signals.send('cancel', id);
      }
      return describeCall(await watcher.wait(scope, id, CANCEL_WAIT_MS, hasEnded));
    },

    async resolveCall({ principal, id, resolution: { happened, note } }) {
      requireApprover(principal);
      const record = await watcher.read(scopeOf(principal), id);
      const cleanNote = note ? snapshots.of(principal.tenant).secrets.redactor.message(note) : null;
      return describeCall(await aftermath.resolve(record, { happened, note: cleanNote }, actorOf(principal)));
    },

    eraseCall: async ({ principal, id }) =>
      aftermath.erase(await watcher.read(scopeOf(principal), id), actorOf(principal)),

    getRun: ({ principal, id, query }) => findRun(principal, id, query),

    async closeRun({ principal, id, query }) {
      const run = await findRun(principal, id, query);
      if (run.standing && principal.role === 'agent')
        throw new Refusal('forbidden', 'Closing a standing run takes an approver.');
      const closed = await changes.make(
        principal,
        'run.close',
        (transaction) => runs.close(transaction, run),
        ({ id: runId, agent, user }) => ({ runId, agent, user }),
      );
      // Every adapter is told, since one that owned the run earlier may still have its files.
      await Promise.all(adapters.all().map((adapter) => adapter.release({ runKey: runKey(run, run.id) })));
      return closed;
    },
  };
}

function describeCall(record: CallRecord): CallState {
  const { facts, approval, result, message = '', warning, receipt, resolution, lateAnswer } = record;
  const { code } = facts.decision;
  return {
    id: facts.callId,
    status: record.status as CallStatus,
    class: facts.class.effective,
    request: requestOf(record),
    requestHash: facts.requestHash,
    result,
    error: code === null ? undefined : { code, message },
    approval: approval ? { id: approval.id, expiresAt: approval.expiresAt, holdMs: approval.holdMs } : undefined,
    warning,
    receipt,
    resolution,
    lateAnswer,
    createdAt: facts.startedAt,
  };
}
