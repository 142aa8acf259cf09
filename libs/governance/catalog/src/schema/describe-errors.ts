import type { ErrorObject } from 'ajv';

const MOST_ERRORS = 10;

function kindOf(value: unknown): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value;
}

function describeError(
  { instancePath, keyword, params, message, parentSchema, data }: ErrorObject,
  subject: string,
): string {
  const at = subject + instancePath.replaceAll('/', '.').replaceAll('~1', '/').replaceAll('~0', '~');
  switch (keyword) {
    case 'required':
      return `${at}.${params.missingProperty} is required`;
    case 'additionalProperties':
    case 'unevaluatedProperties': {
      const known = Object.keys(parentSchema?.properties ?? {});
      const extra = params.additionalProperty ?? params.unevaluatedProperty;
      return `${at}.${extra} is not allowed${known.length > 0 ? ` (allowed: ${known.join(', ')})` : ''}`;
    }
    case 'type':
      return `${at} must be ${[params.type].flat().join(' or ')}, not ${kindOf(data)}`;
    case 'enum':
      return `${at} must be one of ${JSON.stringify(params.allowedValues)}`;
    case 'const':
      return `${at} must be ${JSON.stringify(params.allowedValue)}`;
    default:
      return `${at} ${message}`;
  }
}

/** Each fault with its place and what would be right, so that a model can correct them all at once. */
export function describeErrors(errors: ErrorObject[], subject: string): string {
  const described = new Set(errors.slice(0, MOST_ERRORS).map((error) => describeError(error, subject)));
  return [...described].join('; ') + (errors.length > MOST_ERRORS ? '; and more' : '');
}
