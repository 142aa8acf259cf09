import { type DynamicModule, Module } from '@nestjs/common';
import { type Address, EXECUTOR } from '@toolgate/contracts';
import { ReplicaPool } from '@toolgate/link';
import { ExecutorLink } from './executor-link.ts';

/** Stands in for the executor's module where that runs in other processes. */
@Module({})
export class ExecutorLinkModule {
  static register({ addresses, key }: { addresses: Address[]; key: string }): DynamicModule {
    const open = (): ExecutorLink => {
      const pool = new ReplicaPool('executor', key, () => addresses);
      void pool.refresh();
      return new ExecutorLink(pool);
    };
    return {
      module: ExecutorLinkModule,
      providers: [
        { provide: ExecutorLink, useFactory: open },
        { provide: EXECUTOR, inject: [ExecutorLink], useFactory: ({ api }: ExecutorLink) => api },
      ],
      exports: [EXECUTOR],
    };
  }
}
