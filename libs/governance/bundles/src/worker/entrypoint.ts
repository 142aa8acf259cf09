import { BUILD_COMMAND, BundleFault } from '../bundle.ts';

const RESTRICTING_RULES = ['deny', 'approve', 'raise'];

/** `acme/refunds`, `acme.refunds` and `data.acme.refunds` are one package. */
const dotted = (path: string): string => path.replaceAll('/', '.');

export function chooseEntrypoint(entrypoints: string[], wanted: string | undefined): string {
  const matching = entrypoints.filter(
    (name) => wanted === undefined || [dotted(name), `data.${dotted(name)}`].includes(dotted(wanted)),
  );
  const [only] = matching;
  if (only !== undefined && matching.length === 1) return only;
  const problem = wanted === undefined ? 'does not have exactly one entrypoint' : `has no entrypoint ${wanted}`;
  throw new BundleFault(`the bundle ${problem}; set its entrypoint to one of: ${entrypoints.join(', ')}`);
}

/**
 * An entrypoint that cannot restrict would pass every call, and no answer shows that, since a rule that does not apply
 * is left out. But OPA compiles each rule to a function named like `g0.data.acme.refunds.deny`.
 */
export function requireRestrictingPackage(entrypoint: string, functionNames: string[]): void {
  const rules = new Set(functionNames.flatMap((name) => /^g\d+\.data\.(.+)$/.exec(name)?.[1] ?? []));
  const path = dotted(decodeURIComponent(entrypoint));
  if (rules.has(path)) {
    throw new BundleFault(`the entrypoint ${entrypoint} is a single rule; name its package in ${BUILD_COMMAND}`);
  }
  if (!RESTRICTING_RULES.some((rule) => rules.has(`${path}.${rule}`))) {
    throw new BundleFault(
      `the package ${entrypoint} has no rule named deny, approve or raise; add one, as a bundle can only restrict and no other rule is read`,
    );
  }
}
