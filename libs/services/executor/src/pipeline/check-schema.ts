import type { Parts } from '../parts.ts';
import { type Passage, refuse, type Stop } from './passage.ts';

export async function checkSchema(call: Passage, { schemas }: Pick<Parts, 'schemas'>): Promise<Stop | undefined> {
  const { tool, caller } = call;
  // The next stage refuses these. An answer from this one would reveal a hidden tool's schema.
  if (!tool || tool.changed) return undefined;
  const problem = await schemas.problemWith(tool.definition.inputSchema, {
    subject: 'arguments',
    value: call.arguments,
    chars: call.requestChars,
    owner: `${caller.tenant}/${caller.agent}`,
  });
  return problem === undefined
    ? undefined
    : refuse('invalid_arguments', `${problem}. Correct the arguments and call again.`);
}
