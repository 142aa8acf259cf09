import { BundleRunner } from '@toolgate/bundles';
import { type ConfigByTenant, loadConfig, resolveConfig } from '@toolgate/config';
import { type ConfigLayer, DEFAULT_TENANT, type Explanation, type Question } from '@toolgate/contracts';
import { bundleProblem, explain, offlineRulebook } from '@toolgate/explain';
import { globals } from '../program.ts';

/** The files as `serve` would read them, but that the variables which only servers get may be unset. */
export function readFiles(files: string[]): ConfigByTenant {
  return loadConfig(files, process.env, { mayBeUnset: true });
}

export function layerOf(tenants: ConfigByTenant, tenant = globals().tenant ?? DEFAULT_TENANT): ConfigLayer {
  const layer = Object.hasOwn(tenants, tenant) ? tenants[tenant] : undefined;
  if (!layer) throw new Error(`The config has no tenant ${tenant}. It has: ${Object.keys(tenants).join(', ')}.`);
  return layer;
}

/** Gives `work` a runner that has found each of these tenants' bundles sound. */
export async function withBundles<Result>(
  tenants: ConfigByTenant,
  work: (runner: BundleRunner) => Promise<Result>,
): Promise<Result> {
  const runner = new BundleRunner();
  try {
    for (const [tenant, { entries }] of Object.entries(tenants)) {
      const problem = await bundleProblem(runner, tenant, entries);
      if (problem) throw new Error(problem);
    }
    return await work(runner);
  } finally {
    await runner.close();
  }
}

export type OfflineQuestion = Question & { exposure?: string | undefined };

export function explainAll(
  tenants: ConfigByTenant,
  named: string | undefined,
  questions: OfflineQuestion[],
): Promise<Explanation[]> {
  const tenant = globals().tenant ?? named ?? DEFAULT_TENANT;
  const layer = layerOf(tenants, tenant);
  const book = offlineRulebook(
    resolveConfig(layer),
    questions.map(({ tool }) => tool),
  );
  return withBundles({ [tenant]: layer }, async (bundles) => {
    const explanations: Explanation[] = [];
    for (const { agent, user = null, groups, runId = null, tool, arguments: args = {}, exposure } of questions) {
      const asked = { caller: { tenant, agent, user, groups }, runId, tool: book.published(tool), arguments: args };
      explanations.push(await explain(book, asked, { bundles, exposure }));
    }
    return explanations;
  });
}

export async function explainOffline(files: string[], question: Question): Promise<Explanation> {
  return (await explainAll(readFiles(files), undefined, [question]))[0] as Explanation;
}
