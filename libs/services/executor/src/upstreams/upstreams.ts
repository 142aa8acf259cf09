import { isDeepStrictEqual } from 'node:util';
import type { Snapshot } from '../tenants/snapshots.ts';
import { credentialsOf, reachOf } from './launch.ts';
import { Upstream, type UpstreamParts, type UpstreamSpec } from './upstream.ts';

/** Every tenant's servers. Each tenant has instances of its own. */
export class Upstreams {
  private readonly byTenant = new Map<string, Map<string, Upstream>>();
  private stopped = false;

  constructor(private readonly parts: UpstreamParts) {
    parts.registries.watch(() => this.all().forEach((upstream) => upstream.reconsider()));
    parts.signals.on('server-up', (path) => {
      const [tenant = '', name = ''] = path.split('/');
      this.get(tenant, name)?.reconsider();
    });
  }

  get(tenant: string, name: string): Upstream | undefined {
    return this.byTenant.get(tenant)?.get(name);
  }

  /** Starts the servers that are new, stops those that are gone, and restarts those that are to be reached otherwise. */
  follow(snapshot: Snapshot): void {
    if (this.stopped) return;
    const { tenant } = snapshot;
    const before = this.byTenant.get(tenant);
    const after = new Map<string, Upstream>();
    for (const [name, config] of Object.entries(snapshot.config.mcpServers)) {
      if (!config.enabled) continue;
      const spec: UpstreamSpec = {
        tenant,
        name,
        reach: reachOf(name, config, snapshot),
        ...credentialsOf(config, snapshot),
      };
      const running = before?.get(name);
      const goesOn = running && isDeepStrictEqual(running.spec, spec);
      if (goesOn) running.reconfigure(config);
      after.set(name, goesOn ? running : new Upstream(spec, config, this.parts));
    }
    for (const [name, upstream] of before ?? []) {
      upstream.redactAgain();
      if (after.get(name) !== upstream) upstream.stop();
    }
    this.byTenant.set(tenant, after);
  }

  /** Resolves when each server has been tried once, or has had its time. */
  async tried(tenant?: string): Promise<void> {
    const connecting = this.all().filter(
      ({ spec, state }) => state.status === 'connecting' && (tenant ?? spec.tenant) === spec.tenant,
    );
    await Promise.all(connecting.map((upstream) => upstream.connection()));
  }

  /** Resolves once this executor knows what the others may know of the tenant's servers. Mostly it does already. */
  settled(tenant: string): Promise<unknown> | undefined {
    let settling: Promise<unknown> | undefined;
    for (const upstream of this.byTenant.get(tenant)?.values() ?? [])
      if (upstream.settling) settling = Promise.all([settling, upstream.settling]);
    return settling;
  }

  stop(): void {
    this.stopped = true;
    for (const upstream of this.all()) upstream.stop();
  }

  all(): Upstream[] {
    return [...this.byTenant.values()].flatMap((upstreams) => [...upstreams.values()]);
  }
}
