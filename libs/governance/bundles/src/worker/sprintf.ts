import { isJsonObject } from '@toolgate/contracts';
import { BundleFault } from '../bundle.ts';

const DIRECTIVE = /%([-0]?)([1-9]\d{0,2})?(?:\.(\d\d?))?(.?)/gsu;
const DEFAULT_DECIMALS = 6;
const VERBS_BY_TYPE = { string: 'sv', int: 'dv', float64: 'fv' };

/** A set arrives as JSON, so it prints as an array. */
function regoText(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(regoText).join(', ')}]`;
  if (!isJsonObject(value)) return JSON.stringify(value);
  const keys = Object.keys(value).toSorted();
  return `{${keys.map((key) => `${JSON.stringify(key)}: ${regoText(value[key])}`).join(', ')}}`;
}

/** OPA gives Go a number as an int only when it is written as one. */
const isInt = (value: number): boolean => /^-?\d+$/.test(String(value));

function plainText(value: number | string): string {
  if (typeof value === 'string' || isInt(value)) return String(value);
  if (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e6) return String(value);
  return value.toExponential().replace(/e([-+])(\d)$/, 'e$10$2');
}

/** Go rounds an exact half to the even digit, and toFixed rounds it up. */
function fixedText(value: number, decimals: number): string {
  if (Math.abs(value) >= 1e21) return BigInt(value) + (0).toFixed(decimals).slice(1);
  const isExactHalf = Math.abs(value * 2 ** (decimals + 1)) % 2 === 1;
  const truncated = value.toFixed(decimals + 1).replace(/\.?\d$/, '');
  return isExactHalf && /[02468]$/.test(truncated) ? truncated : value.toFixed(decimals);
}

/** A precision is the most characters of a string, and the fewest digits of an int. */
function preciseText(value: number | string, precision: number | undefined): string {
  if (precision === undefined) return plainText(value);
  if (typeof value === 'string') return Array.from(value).slice(0, precision).join('');
  return String(value).replace(/\d+/, (digits) => digits.replace(/^0$/, '').padStart(precision, '0'));
}

function padded(text: string, flag: string, width: number, isNumber: boolean): string {
  const padding = (flag === '0' ? '0' : ' ').repeat(Math.max(0, width - Array.from(text.slice(0, 2 * width)).length));
  if (flag === '-') return text + padding;
  return flag === '0' && isNumber && text.startsWith('-') ? `-${padding}${text.slice(1)}` : padding + text;
}

function goTypeOf(value: number | string): keyof typeof VERBS_BY_TYPE {
  if (typeof value === 'string') return 'string';
  return isInt(value) ? 'int' : 'float64';
}

/** The common part of Go's Sprintf, as OPA calls it. A rule may compare the text, so the rest is a fault, not a guess. */
export function sprintf(format: unknown, values: unknown): string {
  if (typeof format !== 'string' || !Array.isArray(values)) {
    throw new BundleFault("the bundle's sprintf was not given a string and an array; correct the rule");
  }
  const operands = values.map((value: unknown) =>
    typeof value === 'number' || typeof value === 'string' ? value : regoText(value),
  );
  let used = 0;
  const text = format.replaceAll(
    DIRECTIVE,
    (directive, flag: string, width: string | undefined, digits: string | undefined, verb: string) => {
      if (verb === '%') return '%';
      const value = operands[used++];
      const isNumber = typeof value === 'number';
      if (!/^[svdf]$/.test(verb) || (digits !== undefined && isNumber && verb !== 'f')) {
        throw new BundleFault(`the bundle's sprintf uses ${directive}, which Toolgate lacks; use %v, %s, %d or %.2f`);
      }
      if (value === undefined) return `%!${verb}(MISSING)`;
      const type = goTypeOf(value);
      const precision = digits === undefined ? undefined : Number(digits);
      const bare =
        type === 'float64' && verb === 'f'
          ? fixedText(Number(value), precision ?? DEFAULT_DECIMALS)
          : preciseText(value, precision);
      const ignoresZeros = flag === '0' && type === 'int' && precision !== undefined;
      const shown = padded(bare, ignoresZeros ? '' : flag, Number(width ?? 0), isNumber);
      return VERBS_BY_TYPE[type].includes(verb) ? shown : `%!${verb}(${type}=${shown})`;
    },
  );
  const extra = operands.slice(used).map((value) => `${goTypeOf(value)}=${plainText(value)}`);
  return extra.length > 0 ? `${text}%!(EXTRA ${extra.join(', ')})` : text;
}
