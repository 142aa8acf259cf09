import { isJsonObject, LIMITS, Name } from '@toolgate/contracts';
import type { ConfigSource, Fault, Path } from './source.ts';

export type Environment = Record<string, string | undefined>;

const PLACEHOLDER = /\$\{(?:(\w+):(?![-=?+]))?([^}]*)\}/g;
const TAKES_SECRETS = new Set<PropertyKey | undefined>(['env', 'headers', 'args', 'url']);

/** The server field that a value stands in, if it is in a server's entry at all. */
function serverField(path: Path): PropertyKey | undefined {
  const [section, , field] = path[0] === 'tenants' ? path.slice(2) : path;
  return section === 'mcpServers' ? field : undefined;
}

/**
 * Expands `${env:NAME}`, except in headers: there the value is a secret, and is put in only when the request is made.
 * Placeholders of other programs are refused, since they would reach a server as literal text.
 */
export function expandVariables(source: ConfigSource, root: unknown, environment: Environment): unknown {
  const faults: Fault[] = [];

  const expandText = (text: string, path: Path): string =>
    text.replace(PLACEHOLDER, (placeholder, kind: string | undefined, name: string) => {
      const field = serverField(path);
      const value = Object.hasOwn(environment, name) ? environment[name] : undefined;
      const problem = placeholderProblem({ kind, name, field, value });
      if (problem) faults.push(source.faultAt(path, `uses ${placeholder}, ${problem}`));
      return kind === 'env' && field !== 'headers' ? (value ?? '') : placeholder;
    });

  const expand = (value: unknown, path: Path): unknown => {
    if (typeof value === 'string') return expandText(value, path);
    if (Array.isArray(value)) return value.map((item, index) => expand(item, [...path, index]));
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, expand(item, [...path, key])]));
  };

  const expanded = expand(root, []);
  return faults.length > 0 ? source.fail(faults) : expanded;
}

interface Placeholder {
  kind: string | undefined;
  name: string;
  field: PropertyKey | undefined;
  value: string | undefined;
}

function placeholderProblem({ kind, name, field, value }: Placeholder): string | undefined {
  if (kind === 'env') {
    if (value === undefined) return `but ${name} is not set. Set it where Toolgate starts.`;
    const isShortSecret = field === 'headers' && value.replace(/\s/g, '').length < LIMITS.secretMinChars;
    return isShortSecret ? 'whose value is too short to redact as a secret. Write it in the file instead.' : undefined;
  }
  if (kind === 'secret') {
    if (!TAKES_SECRETS.has(field)) return "but secrets are expanded only in a server's env, headers, args and url.";
    return Name.safeParse(name).success
      ? undefined
      : 'but a secret\'s name has only letters, digits, ".", "_" and "-".';
  }
  // In args, ${NAME} may be meant for a shell.
  const isForShell = field === 'args' && kind === undefined && !/^(workspaceFolder|userHome)/.test(name);
  return field === undefined || isForShell
    ? undefined
    : 'which Toolgate does not expand. Write ${env:NAME} or ${secret:NAME}.';
}
