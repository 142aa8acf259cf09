import type { JsonObject } from '@toolgate/contracts';
import { hashText } from '@toolgate/digest';
import { type Bundle, BundleFault, type BundleVerdict } from './bundle.ts';
import { ThreadPool } from './pool/thread-pool.ts';

const MOST_PACKED_MIB = 4;

/** Runs tenants' compiled Rego off the main thread, within limits of time and memory. */
export class BundleRunner {
  private readonly pool = new ThreadPool();
  private readonly digests = new WeakMap<Bundle, string>();

  /** Rejects with BundleFault unless the bundle can be run. */
  async check(tenant: string, bundle: Bundle): Promise<void> {
    // A trial call shows faults that every call would meet, such as a `deny` that is an object.
    await this.evaluate(tenant, bundle, {
      tenant,
      agent: 'trial',
      groups: [],
      environments: [],
      tool: { name: 'trial', class: 'read', risk: 'low', source: 'builtin', labels: [] },
      arguments: {},
    });
  }

  /** Rejects with BundleFault on a throw, a missed deadline, too much memory, or an answer of an unknown shape. */
  async evaluate(tenant: string, bundle: Bundle, input: JsonObject): Promise<BundleVerdict> {
    const key = JSON.stringify([tenant, this.digestOf(bundle), bundle.entrypoint]);
    return this.pool.run(tenant, (thread) => thread.evaluate(key, bundle, input));
  }

  /** Ends the threads. Whatever is under way or comes later is rejected. */
  close(): Promise<void> {
    return this.pool.close();
  }

  private digestOf(bundle: Bundle): string {
    let digest = this.digests.get(bundle);
    if (!digest) {
      if (Buffer.byteLength(bundle.archive, 'base64') > MOST_PACKED_MIB * 2 ** 20) {
        throw new BundleFault(`the bundle is over ${MOST_PACKED_MIB} MiB; build it with less data`);
      }
      digest = hashText(bundle.archive);
      this.digests.set(bundle, digest);
    }
    return digest;
  }
}
