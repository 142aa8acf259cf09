import { CREDENTIAL_REFERENCE, type Launch, type ReceiptPayload, type ServerConfig } from '@toolgate/contracts';
import { endpointOf } from '@toolgate/egress';
import type { Snapshot } from '../tenants/snapshots.ts';

export type Credentials = ReceiptPayload['credentials'];

/** The secrets that a server's entry names, with the versions that it would get now, and those that are not set. */
export function credentialsOf(
  { args, env, url, headers }: ServerConfig,
  { secrets, config }: Snapshot,
): { credentials: Credentials; missing: string[] } {
  const versions = new Map<string, number | null | undefined>();
  for (const text of [...args, ...Object.values(env), url ?? '', ...Object.values(headers)]) {
    for (const [, kind, name = ''] of text.matchAll(CREDENTIAL_REFERENCE)) {
      if (kind === 'secret') versions.set(name, secrets.versionOf(name));
      else if (Object.hasOwn(config.headerVariables, name)) versions.set(`env:${name}`, null);
    }
  }
  return {
    credentials: [...versions].map(([name, version]) => ({ name, version: version ?? null })),
    missing: [...versions].filter(([, version]) => version === undefined).map(([name]) => name),
  };
}

/** Opens the server's secrets. The result goes to the registry for one spawn or connection, and is not kept. */
export function openLaunch(server: ServerConfig, { secrets, config }: Snapshot): Launch {
  const expand = (text: string, escape = (value: string, _at: number): string => value): string =>
    text.replace(CREDENTIAL_REFERENCE, (reference, kind: string, name: string, at: number) =>
      escape((kind === 'secret' ? secrets.open(name) : config.headerVariables[name]) ?? reference, at),
    );
  const expandValues = (record: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(record).map(([key, text]) => [key, expand(text)]));

  if (server.url === undefined) {
    const { command = '', args, env, cwd = null } = server;
    return { transport: 'stdio', command, args: args.map((text) => expand(text)), env: expandValues(env), cwd };
  }
  const template = server.url;
  // In a query, a secret is one value. Elsewhere it may be a whole URL or path.
  const url = expand(template, (value, at) =>
    template.slice(0, at).includes('?') ? encodeURIComponent(value) : value,
  );
  // The operator's own URL is allowed. But a tenant's admin sets secrets, so not if one of them decides the host.
  const [origin = ''] = /^https?:\/\/[^/?#]*/i.exec(template) ?? [];
  const isOperators = origin !== '' && !origin.includes('${');
  const allowPrivate = isOperators ? [endpointOf(origin), ...config.allowPrivate] : config.allowPrivate;
  return { transport: 'http', url, headers: expandValues(server.headers), allowPrivate };
}
