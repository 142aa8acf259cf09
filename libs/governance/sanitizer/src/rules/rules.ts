import { INVISIBLE_RULES, type SanitizerConfig, TOKEN_RULES } from '@toolgate/contracts';
import { TenantPatterns } from '../patterns/tenant-patterns.ts';
import type { Finder } from '../spans.ts';
import { invisibleFinder } from './invisible.ts';
import { findPrivateKeys } from './private-keys.ts';
import { tokenFinder } from './tokens.ts';

/** A tenant's `sanitizer` section, compiled. */
export interface Rules {
  shapes: Finder[];
  invisible?: Finder;
  patterns?: TenantPatterns;
}

export function compileRules({ tokens, invisible, except, patterns }: SanitizerConfig): Rules {
  const tokenRules = TOKEN_RULES.filter((rule) => tokens && !except.includes(rule));
  const keyFinder = tokenRules.includes('token:private-key') ? findPrivateKeys : undefined;
  return {
    shapes: [keyFinder, tokenFinder(tokenRules)].filter((finder) => finder !== undefined),
    invisible: invisible ? invisibleFinder(INVISIBLE_RULES.filter((rule) => !except.includes(rule))) : undefined,
    patterns: Object.keys(patterns).length > 0 ? new TenantPatterns(patterns) : undefined,
  };
}
