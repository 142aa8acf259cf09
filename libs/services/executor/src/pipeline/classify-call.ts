import { isAbove } from '@toolgate/contracts';
import { hashJson } from '@toolgate/digest';
import { classify } from '@toolgate/policy';
import { type Permitted, refuse, type Stop } from './passage.ts';

export function classifyCall(call: Permitted): Stop | undefined {
  const { record, caller } = call;
  const { effective, gates } = classify(call.snapshot.config, call);
  const approvedAs = record.approval && record.facts.class.effective;
  if (approvedAs && isAbove(effective, approvedAs)) {
    return refuse(
      'policy_denied',
      `This call was approved as ${approvedAs}, and is now ${effective}. Call again to ask anew.`,
    );
  }
  call.gates = gates;
  record.facts.class.effective = approvedAs ?? effective;
  if (isAbove(record.facts.class.effective, 'sandbox')) {
    record.actionHash = hashJson([caller.agent, caller.user, call.tool.name, call.arguments]);
  }
  return undefined;
}
