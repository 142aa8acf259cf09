import { CaseFile, type PolicyCase } from '@toolgate/contracts';
import { readAsMeant } from './as-meant.ts';
import { Overlays } from './overlays.ts';
import { check } from './problems.ts';
import { readSource } from './source.ts';

export interface Cases {
  config?: string[] | undefined;
  tenant?: string | undefined;
  cases: (PolicyCase & { at: string })[];
}

/** Reads a file of policy cases by the same rules as a config. */
export function loadCases(file: string): Cases {
  const source = new Overlays([readSource(file)]);
  readAsMeant(source, source.value, CaseFile);
  const { data, problems } = check(CaseFile, source.value);
  if (!data) return source.fail(problems);
  return { ...data, cases: data.cases.map((each, index) => ({ ...each, at: source.lineOf(['cases', index]) })) };
}
