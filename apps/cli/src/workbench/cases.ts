import { dirname, resolve } from 'node:path';
import { loadCases, resolveConfig } from '@toolgate/config';
import type { Explanation, PolicyCase } from '@toolgate/contracts';
import { NO_SUCH_TOOL } from '@toolgate/explain';
import { describeExplanation } from '../explanation.ts';
import { print, visible } from '../output.ts';
import { DEFAULT_CONFIG, globals } from '../program.ts';
import { explainAll, layerOf, readFiles } from './offline.ts';

interface Result {
  name: string;
  at: string;
  /** Empty when it has passed. */
  failures: string[];
  explanation: Explanation;
}

function failuresOf({ expect }: PolicyCase, explanation: Explanation): string[] {
  const failures = Object.entries(expect)
    .filter(([key, wanted]) => explanation[key as keyof typeof expect] !== wanted)
    .map(([key, wanted]) => `expected ${key} ${wanted}, and got ${explanation[key as keyof typeof expect] ?? 'none'}`);
  // A misspelt tool is denied too, and such a case could never fail.
  const isUnknown = explanation.steps.at(-1)?.detail === NO_SUCH_TOOL && expect.code === undefined;
  return isUnknown
    ? ['the config binds no such tool. If that is the point, expect the code tool_not_permitted']
    : failures;
}

async function resultsOf(file: string, given: string[] | undefined): Promise<Result[]> {
  const { config, tenant, cases } = loadCases(file);
  const tenants = readFiles(given ?? (config ?? [DEFAULT_CONFIG]).map((name) => resolve(dirname(file), name)));
  const { groups } = resolveConfig(layerOf(tenants, globals().tenant ?? tenant));
  for (const each of cases) {
    const unknown = each.groups?.find((group) => !Object.hasOwn(groups, group));
    if (unknown !== undefined)
      throw new Error(`${each.at}: the config has no group "${unknown}", so it would count for nothing.`);
  }
  const questions = cases.map(({ runLabels, ...call }) => ({
    ...call,
    exposure: new Set(runLabels).size === 2 ? 'untrusted content and private data' : undefined,
  }));
  const explanations = await explainAll(tenants, tenant, questions);
  return cases.map((each, index) => {
    const explanation = explanations[index] as Explanation;
    return {
      name: each.name ?? `${each.agent} calls ${each.tool}`,
      at: each.at,
      failures: failuresOf(each, explanation),
      explanation,
    };
  });
}

function describe({ name, at, failures, explanation }: Result): string {
  if (failures.length === 0) return visible(`ok    ${name}`);
  return `${visible(`FAIL  ${name} (${at}): ${failures.join('; ')}`)}\n${describeExplanation(explanation).replace(/^(?=.)/gm, '      ')}`;
}

export async function runCases(files: string[], config: string[] | undefined): Promise<void> {
  const results: Result[] = [];
  for (const file of files) results.push(...(await resultsOf(file, config)));
  const failed = results.filter(({ failures }) => failures.length > 0).length;
  const passed = results.length - failed;
  print({ passed, failed, cases: results }, () =>
    [...results.map(describe), '', `${passed} passed, ${failed} failed`].join('\n'),
  );
  if (failed > 0) process.exitCode = 1;
}
