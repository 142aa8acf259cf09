import { z } from 'zod';
import { ToolClass, ToolLabel } from '../classes.ts';
import { RefusalCode } from '../errors.ts';
import { Verdict } from '../explanation.ts';
import { Label, Name } from '../names.ts';
import { oneOrMore, section, wholeNumber } from './section.ts';

const Expectation = section({
  verdict: Verdict,
  code: RefusalCode.optional(),
  class: ToolClass.optional(),
  rule: Label.optional(),
  approvals: wholeNumber(0, 10).optional(),
});

const PolicyCase = section({
  name: z.string().optional(),
  agent: Label,
  user: Label.optional(),
  groups: z.array(Label).optional(),
  runLabels: z.array(ToolLabel.exclude(['outbound'])).default([]),
  tool: Label,
  arguments: z.record(z.string(), z.json()).default({}),
  expect: z.preprocess((given) => (typeof given === 'string' ? { verdict: given } : given), Expectation),
});
export type PolicyCase = z.infer<typeof PolicyCase>;

/** What `toolgate policy test` reads. */
export const CaseFile = section({
  config: oneOrMore(z.string().min(1), 'must be a file, or a list of files').optional(),
  tenant: Name.optional(),
  cases: z.array(PolicyCase).min(1),
});
