import type { Adapter } from './adapter.ts';
import type { Executor } from './executor.ts';
import type { Registry } from './registry.ts';

export interface Address {
  host: string;
  port: number;
}

export interface Services {
  executor: Executor;
  registry: Registry;
  adapter: Adapter;
}

/**
 * What a link may do with each method. One that is `repeatable` can be asked again when its reply is lost. One that is
 * `once` never is: a replica that is stopping turns new ones away, and waits for those that it has.
 */
export const METHODS: { [Name in keyof Services]: Record<keyof Services[Name], 'repeatable' | 'once'> } = {
  executor: {
    isReady: 'repeatable',
    authenticate: 'repeatable',
    createTenant: 'once',
    listTenants: 'repeatable',
    createKey: 'once',
    listKeys: 'repeatable',
    rotateKey: 'once',
    revokeKey: 'once',
    loginOptions: 'repeatable',
    putSecret: 'once',
    listSecrets: 'repeatable',
    deleteSecret: 'once',
    listTools: 'repeatable',
    listToolDefinitions: 'repeatable',
    listCatalog: 'repeatable',
    listServers: 'repeatable',
    bindTool: 'once',
    startCall: 'once',
    findLostCall: 'repeatable',
    getCall: 'repeatable',
    resumeCall: 'once',
    markDelivered: 'repeatable',
    abandonWait: 'repeatable',
    timesAbandoned: 'repeatable',
    listCalls: 'repeatable',
    cancelCall: 'repeatable',
    resolveCall: 'once',
    eraseCall: 'repeatable',
    getRun: 'repeatable',
    closeRun: 'once',
    listApprovals: 'repeatable',
    getApproval: 'repeatable',
    decide: 'once',
    listTimedApprovals: 'repeatable',
    revokeTimedApproval: 'once',
    requestAccess: 'once',
    listAccessRequests: 'repeatable',
    decideAccess: 'once',
    listConfig: 'repeatable',
    getConfig: 'repeatable',
    putConfig: 'once',
    deleteConfig: 'once',
    applyConfig: 'once',
    explain: 'repeatable',
    replay: 'repeatable',
    listBudgets: 'repeatable',
    publicKeys: 'repeatable',
    listReceipts: 'repeatable',
    getReceipt: 'repeatable',
    reliability: 'repeatable',
    getLog: 'repeatable',
    listLogs: 'repeatable',
    readLog: 'repeatable',
    listEntries: 'repeatable',
    proveInclusion: 'repeatable',
    proveConsistency: 'repeatable',
    startEvents: 'repeatable',
    readEvents: 'repeatable',
    rotateSigningKey: 'once',
    createBackup: 'once',
  },
  registry: { connect: 'once', disconnect: 'repeatable', dispatch: 'once', cancel: 'repeatable' },
  adapter: {
    describeTools: 'repeatable',
    lease: 'once',
    release: 'repeatable',
    dispatch: 'once',
    cancel: 'repeatable',
  },
};

/** The request is known not to have been taken up, so another replica may have it. */
export class NotSent extends Error {
  override readonly name = 'NotSent';
}

/** The request left, and the link ended before its reply. */
export class ReplyLost extends Error {
  override readonly name = 'ReplyLost';
}

/** A call's reply was lost, and no replica could say what came of it. */
export class OutcomeUnknown extends Error {
  override readonly name = 'OutcomeUnknown';

  constructor(readonly callId: string) {
    super(`The outcome of ${callId} is not known.`);
  }
}
