import { z } from 'zod';

/** Side-effect classes, lowest first. */
export const CLASSES = ['read', 'sandbox', 'shared-write', 'external', 'production', 'publication', 'spend'] as const;
export const ToolClass = z.enum(CLASSES);
export type ToolClass = z.infer<typeof ToolClass>;

export const Risk = z.enum(['low', 'medium', 'high', 'critical']);
export type Risk = z.infer<typeof Risk>;

export function isAbove(candidate: ToolClass, other: ToolClass): boolean {
  return CLASSES.indexOf(candidate) > CLASSES.indexOf(other);
}

export function higherClass(first: ToolClass, second: ToolClass): ToolClass {
  return isAbove(second, first) ? second : first;
}

export function defaultRisk(toolClass: ToolClass): Risk {
  if (isAbove(toolClass, 'external')) return 'high';
  return isAbove(toolClass, 'sandbox') ? 'medium' : 'low';
}

/** A tool returns untrusted content, returns private data, or can carry data out. */
export const ToolLabel = z.enum(['untrusted', 'private', 'outbound']);
export type ToolLabel = z.infer<typeof ToolLabel>;
