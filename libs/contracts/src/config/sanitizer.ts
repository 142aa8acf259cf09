import { RE2JS } from 're2js';
import { z } from 'zod';
import { messageOf } from '../errors.ts';
import { Name } from '../names.ts';
import { section } from './section.ts';

export const TOKEN_RULES = [
  'token:1password',
  'token:age',
  'token:anthropic',
  'token:aws',
  'token:databricks',
  'token:digitalocean',
  'token:docker',
  'token:github',
  'token:gitlab',
  'token:google',
  'token:grafana',
  'token:huggingface',
  'token:jwt',
  'token:linear',
  'token:notion',
  'token:npm',
  'token:openai',
  'token:private-key',
  'token:pypi',
  'token:rubygems',
  'token:sendgrid',
  'token:shopify',
  'token:slack',
  'token:stripe',
  'token:toolgate',
  'token:vault',
  'token:webhook',
] as const;
export type TokenRule = (typeof TOKEN_RULES)[number];

export const INVISIBLE_RULES = ['invisible:tags', 'invisible:zero-width', 'invisible:bidi'] as const;
export type InvisibleRule = (typeof INVISIBLE_RULES)[number];

const RULES = [...TOKEN_RULES, ...INVISIBLE_RULES];
export const MOST_PATTERNS = 50;
const MOST_PATTERN_CHARS = 1000;
const MOST_INSTRUCTIONS = 2000;

/** Anchors and `\b` can tell apart only these neighbours: none, a letter, a line break and anything else. */
const NEIGHBOURS = ['', 'a', '\n', ' '];

function canMatchNothing(pattern: string): boolean {
  return NEIGHBOURS.some((before) =>
    NEIGHBOURS.some((after) => RE2JS.matches(`${before}(?:${pattern})${after}`, before + after)),
  );
}

function problemWith(pattern: string): string | undefined {
  if (pattern.length > MOST_PATTERN_CHARS) return `must be at most ${MOST_PATTERN_CHARS} characters`;
  try {
    if (RE2JS.compile(pattern).programSize() > MOST_INSTRUCTIONS)
      return 'is too large once its repeats are written out. Use smaller counts, or + in their place.';
    return canMatchNothing(pattern) ? 'can match the empty string. Make it need at least one character.' : undefined;
  } catch (error) {
    return `must be an RE2 expression, which has no lookaround or backreference (${messageOf(error)})`;
  }
}

const Pattern = z.string().superRefine((pattern, context) => {
  const problem = problemWith(pattern);
  if (problem) context.addIssue(problem);
});

/** What is removed besides the values of known secrets, which no setting turns off. */
export const SanitizerConfig = section({
  tokens: z.boolean().default(true),
  invisible: z.boolean().default(true),
  except: z.array(z.enum(RULES, `must be a built-in rule: ${RULES.join(', ')}`)).default([]),
  patterns: z.record(Name, Pattern).default({}),
});
export type SanitizerConfig = z.infer<typeof SanitizerConfig>;
