import { lookup } from 'node:dns/promises';
import { type Address, messageOf } from '@toolgate/contracts';
import { repeat } from '@toolgate/jobs';
import { gauge, log } from '@toolgate/telemetry';
import { formatAddress, Replica } from './replica.ts';
import { PING_MS } from './wire.ts';

const pools = new Set<ReplicaPool>();
gauge('toolgate_link_replicas', 'Replicas of another service that this process is connected to', ['peer'], () =>
  [...pools].map((pool) => [{ peer: pool.peer }, pool.connected().length]),
);

const LOOKUP_MS = 2000;

/** Keeps a connection to every address that some names resolve to. They may come and go in any order. */
export class ReplicaPool {
  private readonly replicas = new Map<string, Replica>();
  private readonly dialing = new Map<string, Promise<void>>();
  /** By name or address, why it last failed, so that a fault is logged once. */
  private readonly faults = new Map<string, string>();
  private found: Address[] = [];
  private readonly stops: (() => Promise<void>)[];

  constructor(
    readonly peer: string,
    private readonly key: string | Buffer,
    private readonly names: () => Address[] | Promise<Address[]>,
  ) {
    pools.add(this);
    this.stops = [
      repeat(`finding each ${peer}`, LOOKUP_MS, () => this.find()),
      repeat(`connecting to each ${peer}`, PING_MS, async () => void this.dial()),
    ];
  }

  connected(): Replica[] {
    return [...this.replicas.values()].filter(({ state }) => state !== 'lost');
  }

  /** Looks for replicas now, and resolves when each that was found has been tried. */
  async refresh(): Promise<void> {
    await this.find();
    await this.dial();
  }

  close(): void {
    for (const stop of this.stops) void stop();
    this.found = [];
    for (const replica of this.replicas.values()) replica.close();
  }

  private async find(): Promise<void> {
    const resolve = ({ host, port }: Address): Promise<Address[]> =>
      lookup(host, { all: true }).then(
        (all) => all.map(({ address }) => ({ host: address, port })),
        (error: unknown) => (this.report(host, messageOf(error)), []),
      );
    const names = await this.names();
    this.found = (await Promise.all(names.map(resolve))).flat();
    const current = new Set([...names.map(({ host }) => host), ...this.found.map(formatAddress)]);
    for (const place of this.faults.keys()) if (!current.has(place)) this.faults.delete(place);
  }

  private dial(): Promise<unknown> {
    for (const [place, { state }] of this.replicas) {
      if (state !== 'lost') continue;
      this.replicas.delete(place);
      log.warn({ peer: this.peer, address: place }, 'lost a replica');
    }
    for (const address of this.found) {
      const place = formatAddress(address);
      if (!this.replicas.has(place) && !this.dialing.has(place)) this.dialing.set(place, this.connect(address, place));
    }
    return Promise.all(this.dialing.values());
  }

  private async connect(address: Address, place: string): Promise<void> {
    try {
      this.replicas.set(place, await Replica.connect(address, this.key));
      this.faults.delete(place);
      log.info({ peer: this.peer, address: place }, 'connected to a replica');
    } catch (error) {
      const isTurnedAway = /^(ERR_SSL|EPROTO)/.test((error as NodeJS.ErrnoException).code ?? '');
      this.report(place, isTurnedAway ? 'It does not hold the same key, or is not Toolgate.' : messageOf(error));
    } finally {
      this.dialing.delete(place);
    }
  }

  private report(address: string, reason: string): void {
    if (this.faults.get(address) !== reason) log.warn({ peer: this.peer, address, reason }, 'cannot reach a replica');
    this.faults.set(address, reason);
  }
}
