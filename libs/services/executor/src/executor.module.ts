import { type DynamicModule, Module, type ModuleMetadata } from '@nestjs/common';
import { ADAPTER, type Adapter, EXECUTOR, REGISTRY, type Registry } from '@toolgate/contracts';
import { ExecutorHost } from './executor-host.ts';
import type { ExecutorOptions } from './parts.ts';

@Module({})
export class ExecutorModule {
  /** `imports` must export REGISTRY and ADAPTER: the modules themselves, or links to them. */
  static register(options: ExecutorOptions, imports: ModuleMetadata['imports']): DynamicModule {
    return {
      module: ExecutorModule,
      imports,
      providers: [
        {
          provide: ExecutorHost,
          inject: [REGISTRY, ADAPTER],
          useFactory: (registry: Registry, adapter: Adapter) => ExecutorHost.start(options, { registry, adapter }),
        },
        { provide: EXECUTOR, inject: [ExecutorHost], useFactory: (host: ExecutorHost) => host.api },
      ],
      exports: [EXECUTOR],
    };
  }
}
