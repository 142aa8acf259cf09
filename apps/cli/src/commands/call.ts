import { text } from 'node:stream/consumers';
import { type Call, type NewCall, ToolgateError, type ToolResult } from '@toolgate/client';
import type { Command } from 'commander';
import { type AgentOptions, asAgent } from '../connect.ts';
import { printJson, visibleLines } from '../output.ts';
import { globals } from '../program.ts';

interface CallFlags extends AgentOptions {
  run?: string;
  idempotencyKey?: string;
  wait: boolean;
}

export function addCallCommand(program: Command): void {
  program
    .command('call')
    .description('call a tool, and wait for its result; exits 1 unless it succeeds or is left open')
    .argument('<tool>')
    .argument('[arguments]', 'a JSON object, or - to read one from standard input', '{}')
    .option('--agent <name>', 'call as this agent (takes an admin key)')
    .option('--user <name>', 'the user that the agent acts for')
    .option('--run <id>', 'the run that the call belongs to')
    .option('--idempotency-key <key>', 'a repeat with the same key joins the first call')
    .option('--no-wait', 'return as soon as the call awaits approval')
    .action(async (tool: string, json: string, flags: CallFlags) => {
      const args = parseArguments(json === '-' ? await text(process.stdin) : json);
      const call = await asAgent(
        flags,
        async (client) => {
          const started = await client.call(
            { tool, arguments: args, runId: flags.run },
            { idempotencyKey: flags.idempotencyKey },
          );
          if (started.status === 'awaiting_approval')
            console.error(`This call awaits approval. To give it:\n  toolgate approve ${started.approval?.id}`);
          return flags.wait ? client.ended(started) : started;
        },
        ({ receipt }) => !receipt,
      ).catch((error: unknown) => {
        if (flags.agent !== undefined || !(error instanceof ToolgateError) || error.code !== 'forbidden') throw error;
        const detail = `${error.message} An admin calls as an agent by adding --agent NAME.`;
        throw new ToolgateError({ ...error.problem, detail });
      });
      report(call);
      if (call.receipt && call.status !== 'succeeded') process.exitCode = 1;
    });
}

function parseArguments(json: string): NewCall['arguments'] {
  try {
    return JSON.parse(json, (_key, value: unknown) => {
      if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER)
        throw new Error('a number this large would be rounded, so send it as a string');
      return value;
    }) as NewCall['arguments'];
  } catch (error) {
    throw new Error(`The arguments must be a JSON object, such as '{"path": "a.txt"}': ${(error as Error).message}`, {
      cause: error,
    });
  }
}

function report(call: Call): void {
  if (globals().json) return printJson(call);
  // A pipe gets the tool's text exactly; a terminal must not be steered by it.
  if (call.result) console.log(process.stdout.isTTY ? visibleLines(textOf(call.result)) : textOf(call.result));
  const reason = call.error ? ` (${call.error.code}): ${call.error.message}` : '';
  console.error(
    visibleLines(`${call.status}${reason}\n${call.receipt ? `receipt ${call.receipt.id}` : `call ${call.id}`}`),
  );
}

function textOf({ content }: ToolResult): string {
  return content
    .map((block) => (block.type === 'text' ? String(block.text) : `[${block.type}; --json shows it]`))
    .join('\n');
}
