import { allPages, type Reliability, type ToolgateClient } from '@toolgate/client';
import { type Command, Option } from 'commander';
import { connect } from '../connect.ts';
import { printList } from '../output.ts';

type Filters = NonNullable<Parameters<ToolgateClient['reliability']>[0]>;

const percent = (rate: number): string => `${Math.round(rate * 1000) / 10}%`;
const span = (times: Reliability['durationMs']): string | null =>
  times && `${Math.round(times.p50)} / ${Math.round(times.p95)}`;

export function addReliabilityCommand(program: Command): void {
  program
    .command('reliability')
    .description('show outcomes and times per tool or agent, for the last seven days by default')
    .addOption(new Option('--by <what>').choices(['tool', 'agent']).default('tool'))
    .option('--agent <name>')
    .option('--tool <name>')
    .option('--environment <name>')
    .option('--from <time>', 'such as 2026-12-01T00:00:00Z')
    .option('--to <time>')
    .action(async (filters: Filters) => {
      const client = connect();
      printList(await allPages((page) => client.reliability({ ...filters, ...page })), 'No calls in that time.', {
        [filters.by ?? 'tool']: (row) => row.name,
        calls: (row) => row.calls,
        succeeded: ({ rates }) => percent(rates.succeeded),
        failed: ({ rates }) => percent(rates.failed),
        denied: ({ rates }) => percent(rates.denied),
        uncertain: ({ rates }) => percent(rates.uncertain),
        'ms p50 / p95': (row) => span(row.durationMs),
        'approval ms p50 / p95': (row) => span(row.approvalWaitMs),
        cost: (row) => row.cost,
      });
    });
}
