import { pricesOf } from '@toolgate/limits';
import type { Parts } from '../parts.ts';
import { type Passage, refuse, type Stop } from './passage.ts';

export async function checkSchema(call: Passage, { schemas }: Pick<Parts, 'schemas'>): Promise<Stop | undefined> {
  const { tool, caller, run, environments } = call;
  // The next stage refuses these. An answer from this one would reveal a hidden tool's schema.
  if (!tool || tool.changed) return undefined;
  const misfit = await schemas.problemWith(tool.definition.inputSchema, {
    subject: 'arguments',
    value: call.arguments,
    chars: call.requestChars,
    owner: `${caller.tenant}/${caller.agent}`,
  });
  call.pricing = pricesOf(call.snapshot.config, { caller, runId: run.id, tool, environments }, call.arguments);
  const problem = misfit ?? call.pricing.invalid?.text;
  return problem === undefined
    ? undefined
    : refuse('invalid_arguments', `${problem}. Correct the arguments and call again.`);
}
