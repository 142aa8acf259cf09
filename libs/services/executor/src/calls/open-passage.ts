import { agentConfig, type CatalogTool } from '@toolgate/catalog';
import { type Caller, callerOf, type JsonObject, type Principal, type Run, type StartCall } from '@toolgate/contracts';
import { canonicalJson, hashText } from '@toolgate/digest';
import { type CallFacts, type CallRecord, type IdempotencyClaim, requestOf } from '@toolgate/ledger';
import type { Line, Passage } from '../pipeline/passage.ts';
import type { Snapshot } from '../tenants/snapshots.ts';

export interface Arrival extends StartCall {
  principal: Principal;
  idempotency: IdempotencyClaim | undefined;
}

interface Setting {
  line: Line;
  snapshot: Snapshot;
  run: Run;
}

/** A server's environment names the request's. The agent's still counts for raises and rules, so neither escapes. */
function environmentsOf({ config }: Snapshot, caller: Caller, tool: CatalogTool | undefined): Passage['environments'] {
  const ofAgent = agentConfig(config, caller.agent).environment ?? config.environment;
  return tool?.environment === undefined || tool.environment === ofAgent ? [ofAgent] : [tool.environment, ofAgent];
}

export function newPassage(
  { principal, call, callId, idempotency, traceId }: Arrival,
  { line, snapshot, run }: Setting,
): Passage {
  const caller = callerOf(principal);
  const tool = snapshot.catalog.permitted(caller, call.tool);
  const environments = environmentsOf(snapshot, caller, tool);
  const args = call.arguments ?? {};
  const facts: CallFacts = {
    callId,
    parentCallId: null,
    tenant: caller.tenant,
    agent: caller.agent,
    user: caller.user,
    keyId: principal.keyId,
    runId: run.id,
    environment: environments[0],
    tool: call.tool,
    toolDigest: tool?.digest ?? null,
    source: tool?.source ?? null,
    requestHash: '',
    class: { declared: tool?.class ?? null, effective: tool?.class ?? null },
    risk: tool?.risk ?? null,
    labels: [],
    decision: { stage: 'schema', code: null, rule: null, policyDigest: snapshot.policy.digest },
    credentials: [],
    sandbox: null,
    artifacts: [],
    traceId,
    startedAt: new Date().toISOString(),
  };
  const request = canonicalJson(requestOf({ facts, arguments: args }));
  facts.requestHash = hashText(request);
  const fencingToken = call.fencingToken ?? null;
  const record: CallRecord = {
    facts,
    status: null,
    arguments: args,
    approval: null,
    owner: null,
    joinHash: null,
    actionHash: null,
    fencingToken,
    idempotency,
  };
  return {
    record,
    line,
    snapshot,
    caller,
    run,
    arguments: args,
    requestChars: request.length,
    tool,
    environments,
    rules: [],
    gates: [],
  };
}

/** An approved call starts at the first stage again, so that everything is judged as it is now. */
export function resumedPassage(record: CallRecord, { line, snapshot, run }: Setting): Passage {
  const { tenant, agent, user } = record.facts;
  const caller = { tenant, agent, user };
  const tool = snapshot.catalog.permitted(caller, record.facts.tool);
  const args = record.arguments as JsonObject;
  record.facts.decision.policyDigest = snapshot.policy.digest;
  const environments = environmentsOf(snapshot, caller, tool);
  return {
    record,
    line,
    snapshot,
    caller,
    run,
    arguments: args,
    requestChars: JSON.stringify(args).length,
    tool,
    environments,
    rules: [],
    gates: [],
  };
}
