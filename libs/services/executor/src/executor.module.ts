import { type DynamicModule, type FactoryProvider, Module, type ModuleMetadata } from '@nestjs/common';
import { ADAPTER, type Adapter, type Address, EXECUTOR, REGISTRY, type Registry } from '@toolgate/contracts';
import { ExecutorHost } from './executor-host.ts';
import type { ExecutorOptions } from './parts.ts';
import { localPeers, type PeerLinks, remotePeers } from './replicas/peers.ts';

@Module({})
export class ExecutorModule {
  /** In one process with the modules in `imports`, which export REGISTRY and ADAPTER. */
  static together(options: ExecutorOptions, imports: ModuleMetadata['imports'], peerAddress: Address): DynamicModule {
    return moduleWith(imports, {
      inject: [REGISTRY, ADAPTER],
      useFactory: (registry: Registry, adapter: Adapter) =>
        ExecutorHost.start(options, (store) =>
          localPeers(store, { registry, adapter }, peerAddress, options.masterKey),
        ),
    });
  }

  static apart(options: ExecutorOptions, links: PeerLinks): DynamicModule {
    return moduleWith([], { useFactory: () => ExecutorHost.start(options, (store) => remotePeers(store, links)) });
  }
}

function moduleWith(imports: ModuleMetadata['imports'], host: Omit<FactoryProvider, 'provide'>): DynamicModule {
  return {
    module: ExecutorModule,
    imports,
    providers: [
      { provide: ExecutorHost, ...host },
      { provide: EXECUTOR, inject: [ExecutorHost], useFactory: ({ api }: ExecutorHost) => api },
    ],
    exports: [EXECUTOR],
  };
}
