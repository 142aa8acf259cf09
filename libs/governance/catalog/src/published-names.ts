import { hashJson } from '@toolgate/digest';

/** Clients add a prefix of their own, and model APIs stop at 64. */
const MOST_CHARS = 48;
const HASH_CHARS = 8;

export interface UpstreamName {
  server: string;
  tool: string;
}

export function fullName({ server, tool }: UpstreamName): string {
  return `mcp_${server}_${tool}`.replace(/[^\w-]/g, '_');
}

/** Gives each of `all` its full name, or a shortened one with a stable hash when that is too long or not unique. */
export function namePublisher(all: UpstreamName[]): (name: UpstreamName) => string {
  const uses = new Map<string, number>();
  for (const full of all.map(fullName)) uses.set(full, (uses.get(full) ?? 0) + 1);
  return (name) => {
    const full = fullName(name);
    if (full.length <= MOST_CHARS && uses.get(full) === 1) return full;
    return `${full.slice(0, MOST_CHARS - HASH_CHARS - 1)}_${hashJson([name.server, name.tool]).slice(-HASH_CHARS)}`;
  };
}
