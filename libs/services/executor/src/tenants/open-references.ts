import { isOperators } from '@toolgate/config';
import { CREDENTIAL_REFERENCE, type EntryName } from '@toolgate/contracts';
import { endpointOf } from '@toolgate/egress';
import type { Snapshot } from './snapshots.ts';

type Escape = (value: string, at: number) => string;

/** Puts secrets into a text from the config, for one spawn or request. */
export function openReferences(text: string, { secrets, config }: Snapshot, escape: Escape = (value) => value): string {
  return text.replace(CREDENTIAL_REFERENCE, (reference, kind: string, name: string, at: number) => {
    const value = kind === 'secret' ? secrets.open(name) : config.headerVariables[name];
    if (value === undefined && kind === 'secret') throw new Error(`the secret ${name} is not set`);
    return value === undefined ? reference : escape(value, at);
  });
}

/** The URL of an entry with its secrets put in, and the private endpoints that it may reach. */
export function openUrl(
  template: string,
  { kind, name }: EntryName,
  snapshot: Snapshot,
): { url: string; allowPrivate: string[] } {
  const [, scheme = '', login = '', host = ''] = /^(\w+:\/\/)([^/?#]*@)?([^/?#]*)/.exec(template) ?? [];
  // In a login or a query, a secret is one value. Elsewhere it may be a whole URL or path.
  const isOneValue = (at: number): boolean => at < scheme.length + login.length || template.slice(0, at).includes('?');
  const url = openReferences(template, snapshot, (value, at) => (isOneValue(at) ? encodeURIComponent(value) : value));
  // The operator's own URL is allowed. But a tenant's admin sets secrets, so not if one of them decides the host.
  const isAllowed = isOperators(snapshot.config, kind, name) && host !== '' && !host.includes('${');
  return {
    url,
    allowPrivate: [...(isAllowed ? [endpointOf(scheme + host)] : []), ...snapshot.config.egress.allowPrivate],
  };
}
