import { readFile } from 'node:fs/promises';
import type { Question } from '@toolgate/client';
import type { Command } from 'commander';
import { readArguments } from '../arguments.ts';
import { connect } from '../connect.ts';
import { describeExplanation } from '../explanation.ts';
import { print, visible } from '../output.ts';
import { repeated } from '../program.ts';
import { configFiles, withConfigFiles } from './config.ts';

interface ExplainFlags {
  user?: string;
  group?: string[];
  run?: string;
  config?: string[];
}

export function addPolicyCommands(program: Command): void {
  program
    .command('explain')
    .description("show each stage's verdict on a call and the line that causes it; nothing is run")
    .argument('<agent>')
    .argument('<tool>')
    .argument('[arguments]', 'a JSON object, or - to read one from standard input', '{}')
    .option('--user <name>', 'the user that the agent acts for')
    .option('--group <name>', 'a group that its token gives it; may be repeated', repeated)
    .option('--run <id>', "the run whose labels and budgets count (default: the caller's standing run)")
    .option('--config <file>', 'decide by these files alone, with no server; may be repeated', repeated)
    .action(async (agent: string, tool: string, json: string, { user, group, run, config }: ExplainFlags) => {
      const question: Question = { agent, tool, user, groups: group, runId: run, arguments: await readArguments(json) };
      const explanation = config
        ? await (await import('../workbench/offline.ts')).explainOffline(config, question)
        : await connect().explain(question);
      print(explanation, () => describeExplanation(explanation));
    });

  const policy = program.command('policy').description('test, replay and extend the policy');

  policy
    .command('test')
    .description('run cases written in YAML against the config files, with no server; exits 1 if one fails')
    .argument('[cases...]', 'files of cases', ['toolgate.test.yaml'])
    .option('--config <file>', 'in place of the config that the cases name; may be repeated', repeated)
    .action(async (files: string[], { config }: { config?: string[] }) =>
      (await import('../workbench/cases.ts')).runCases(files, config),
    );

  withConfigFiles(
    policy.command('replay').description('decide recorded calls again under these files, and list what would change'),
  )
    .option('--since <duration>', 'how far back to go', '7d')
    .action(async (files: string[], flags: { config?: string[]; since: string }) =>
      (await import('../workbench/replay.ts')).replay(configFiles(files, flags), flags.since),
    );

  policy
    .command('upload')
    .description('add or replace a compiled OPA bundle')
    .argument('<name>')
    .argument('<file>', 'what `opa build -t wasm` wrote')
    .option('--tools <tools...>', 'the tools whose calls it decides (default: all)')
    .option('--entrypoint <package>', 'if the bundle has several')
    .action(async (name: string, file: string, flags: { tools?: string[]; entrypoint?: string }) => {
      const { etag } = await connect().putConfig('bundles', name, {
        ...flags,
        archive: await readFile(file, 'base64'),
      });
      print({ name, etag }, () =>
        visible(`The bundle ${name} is in force. To remove it: toolgate config delete bundles ${name}`),
      );
    });
}
