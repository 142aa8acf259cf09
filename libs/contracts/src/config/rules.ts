import { RE2JS } from 're2js';
import { z } from 'zod';
import { ToolClass } from '../classes.ts';
import { messageOf } from '../errors.ts';
import { Label } from '../names.ts';
import { ToolList } from './permissions.ts';
import { section } from './section.ts';

const Scalar = z.union([z.string(), z.number(), z.boolean()], 'must be text, a number, true or false');

const Re2Pattern = z.string().superRefine((pattern, context) => {
  try {
    RE2JS.compile(pattern);
  } catch (error) {
    context.addIssue(`must be an RE2 expression, which has no lookaround or backreference (${messageOf(error)})`);
  }
});

const operators = {
  eq: Scalar.optional(),
  in: z.array(Scalar).min(1).optional(),
  gt: z.number().optional(),
  lt: z.number().optional(),
  glob: z.string().min(1).optional(),
  regex: Re2Pattern.optional(),
  under: z
    .string()
    .min(1)
    .refine((folder) => !/^(~|\.\.(\/|$))/.test(folder), 'cannot start with "~" or "..". Write the full path.')
    .optional(),
  exists: z.boolean().optional(),
};

const hasOperator = (condition: object): boolean => Object.keys(condition).length > 0;
const NEEDS_OPERATOR = `needs an operator: ${Object.keys(operators).join(', ')}`;

export const Comparison = section(operators)
  .refine(hasOperator, NEEDS_OPERATOR)
  .refine(
    (negated) => negated.exists === undefined || Object.keys(negated).length === 1,
    'takes exists only on its own',
  );
export type Comparison = z.infer<typeof Comparison>;

export const Condition = section({ ...operators, not: Comparison.optional() })
  .refine(hasOperator, NEEDS_OPERATOR)
  .refine(
    (condition) =>
      (condition.exists !== false && condition.not?.exists === undefined) || Object.keys(condition).length === 1,
    'cannot both ask whether the argument is absent and compare it. Write two rules.',
  );
export type Condition = z.infer<typeof Condition>;

/** Which calls an entry is about. */
export const callScope = {
  tools: ToolList.min(1).default(['*']),
  agents: z.array(Label).min(1).optional(),
  environments: z.array(Label).min(1).optional(),
};
export type CallScope = z.infer<z.ZodObject<typeof callScope>>;

export const matcher = { name: Label, ...callScope, when: z.record(Label, Condition).default({}) };
export type Matcher = z.infer<z.ZodObject<typeof matcher>>;

export const RuleConfig = section({
  ...matcher,
  effect: z.union([z.enum(['deny', 'approve']), section({ raise: ToolClass })], {
    error: `must be deny, approve or { raise: CLASS }, where CLASS is one of ${ToolClass.options.join(', ')}`,
  }),
});
export type RuleConfig = z.infer<typeof RuleConfig>;

export const BundleConfig = section({
  ...callScope,
  file: z.string().min(1).optional(),
  archive: z.base64('must be the bundle in base64').min(1).optional(),
  entrypoint: Label.optional(),
}).refine(
  ({ file, archive }) => file !== undefined || archive !== undefined,
  'needs the file that `opa build -t wasm` wrote, or that file in base64 as archive',
);
export type BundleConfig = z.infer<typeof BundleConfig>;
