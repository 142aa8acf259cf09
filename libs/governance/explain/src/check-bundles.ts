import { BundleFault, type BundleRunner } from '@toolgate/bundles';
import { BundleConfig, type ConfigEntry } from '@toolgate/contracts';

/** What is wrong with the first of these bundles that cannot be run. One that got in would refuse every call it covers. */
export async function bundleProblem(
  runner: BundleRunner,
  tenant: string,
  entries: ConfigEntry[],
): Promise<string | undefined> {
  for (const { name, value, lines } of entries.filter(({ kind }) => kind === 'bundles')) {
    const { archive = '', entrypoint } = BundleConfig.parse(value);
    try {
      await runner.check(tenant, { archive, entrypoint });
    } catch (error) {
      if (error instanceof BundleFault)
        return `${lines ? `${lines['']}: ` : ''}The bundle ${name} cannot be used. ${error.message}`;
      throw error;
    }
  }
  return undefined;
}
