import {
  type BuiltinTool,
  DURATION_PATTERN,
  milliseconds,
  type SandboxToolContext,
  structuredResult,
  ToolTimeout,
} from '@toolgate/contracts';

const LONGEST_TIMEOUT = '10m';
const OUTPUT_CHARS = 1024 * 1024;
/** Linux takes 128 KiB in one argument, and a character can be four bytes. */
const COMMAND_CHARS = 32_000;

export const exec: BuiltinTool<SandboxToolContext> = {
  descriptor: {
    name: 'exec',
    description:
      'Run a bash command in a sandbox with no network. It starts in /workspace, whose files last for the whole run; ' +
      'nothing else is kept between calls, and background processes end with the command. ' +
      'Returns the exit code, stdout and stderr. Send long output to a file and read it in parts.',
    inputSchema: {
      type: 'object',
      properties: {
        command: {
          type: 'string',
          minLength: 1,
          maxLength: COMMAND_CHARS,
          pattern: '^[^\\x00]*$',
          description: 'The command line',
        },
        timeout: {
          type: 'string',
          pattern: DURATION_PATTERN.source,
          description: `How long it may run, such as 500ms, 30s or 2m. The default is 30s, and the most is ${LONGEST_TIMEOUT}.`,
        },
      },
      required: ['command'],
      additionalProperties: false,
    },
    outputSchema: {
      type: 'object',
      properties: { exitCode: { type: 'integer' }, stdout: { type: 'string' }, stderr: { type: 'string' } },
      required: ['exitCode', 'stdout', 'stderr'],
    },
    class: 'sandbox',
    risk: 'medium',
    group: 'runtime',
    limits: { timeout: '11m', textChars: OUTPUT_CHARS },
  },

  async run(args, { runInSandbox, signal }) {
    const { command, timeout = '30s' } = args as { command: string; timeout?: string };
    const timeoutMs = milliseconds(timeout);
    if (timeoutMs > milliseconds(LONGEST_TIMEOUT))
      throw new Error(`timeout may be ${LONGEST_TIMEOUT} at most. The command did not run.`);
    // More is kept than is shown, so that the cut comes after secrets are removed and cannot split one.
    const { timedOut, ...output } = await runInSandbox({
      script: command,
      timeoutMs,
      outputBytes: 4 * OUTPUT_CHARS,
      signal,
    });
    if (timedOut)
      throw new ToolTimeout(
        `The command was stopped after ${timeout}. Its output so far:\n${output.stdout}${output.stderr}`,
      );
    return structuredResult(output, output.exitCode !== 0);
  },
};
