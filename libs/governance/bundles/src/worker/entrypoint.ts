import { BUILD_COMMAND, BundleFault } from '../bundle.ts';

const RESTRICTING_RULES = ['deny', 'approve', 'raise'];

/** `acme/my-gate`, `acme.my-gate` and `acme["my-gate"]` are one package. */
const dotted = (path: string): string => path.replaceAll(/\/|\["/g, '.').replaceAll('"]', '');

/** OPA compiles each rule to a function named like `g0.data.acme.refunds.deny`. */
function rulesAmong(functionNames: string[]): Set<string> {
  return new Set(functionNames.flatMap((name) => /^g\d+\.data\.(.+)$/.exec(dotted(name))?.[1] ?? []));
}

/**
 * The package to evaluate. One that cannot restrict would pass every call, and no answer would show it, since a rule
 * that does not apply is left out. So it is refused by the names of its rules.
 */
export function chooseEntrypoint(entrypoints: string[], wanted: string | undefined, functionNames: string[]): string {
  const rules = rulesAmong(functionNames);
  // `opa build` adds each rule that refers to an entrypoint as another entrypoint.
  const packages = entrypoints.filter((name) => !rules.has(dotted(name))).toSorted();
  const isWanted = (name: string): boolean =>
    wanted === undefined || [dotted(name), `data.${dotted(name)}`].includes(dotted(wanted));

  const [chosen, ...others] = packages.filter(isWanted);
  if (chosen === undefined && entrypoints.some(isWanted)) {
    throw new BundleFault(`the bundle's entrypoint is a single rule; name its package, as in ${BUILD_COMMAND}`);
  }
  if (chosen === undefined || others.length > 0) {
    const problem = wanted === undefined ? 'does not have exactly one entrypoint' : `has no entrypoint ${wanted}`;
    throw new BundleFault(`the bundle ${problem}; set its entrypoint to one of: ${packages.join(', ')}`);
  }
  if (!RESTRICTING_RULES.some((rule) => rules.has(`${dotted(chosen)}.${rule}`))) {
    throw new BundleFault(
      `the package ${chosen} has no rule named deny, approve or raise; add one, as a bundle can only restrict and no other rule is read`,
    );
  }
  return chosen;
}
