import 'reflect-metadata';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DynamicModule, Type } from '@nestjs/common';
import { AdapterModule } from '@toolgate/adapter';
import { type ConfigByTenant, EMPTY_CONFIG, loadConfig } from '@toolgate/config';
import { ADAPTER, DEFAULT_TENANT, EXECUTOR, REGISTRY } from '@toolgate/contracts';
import { hashText } from '@toolgate/digest';
import { ExecutorModule } from '@toolgate/executor';
import { type Gateway, GatewayModule, listen } from '@toolgate/gateway';
import { RegistryModule } from '@toolgate/registry';
import { log } from '@toolgate/telemetry';
import type { ServeFlags } from '../commands/serve.ts';
import { LOCAL_FILES } from '../connect.ts';
import { jsonLink } from './json-link.ts';
import { lockedFolder, masterKey, operatorKey, publicUrl, storeLocation } from './settings.ts';

const DEFAULT_CONFIG = 'toolgate.yaml';

/** Runs all four services in this process. */
export async function serve({ config, data, host, port }: ServeFlags): Promise<void> {
  const configs = readConfig(config);
  const folder = lockedFolder(data);
  let reachedAt = '';

  const link =
    process.env.TOOLGATE_MODULE_LINK === 'json'
      ? jsonLink
      : (module: Type | DynamicModule): Type | DynamicModule => module;
  const executor = ExecutorModule.register(
    {
      store: storeLocation(folder),
      masterKey: masterKey(folder),
      operatorKeyHash: hashText(operatorKey(folder)),
      configs,
      dataFolder: folder.path,
      publicUrl: () => reachedAt,
    },
    [link(RegistryModule, REGISTRY), link(AdapterModule.register({ dataFolder: folder.path }), ADAPTER)],
  );
  const gateway = await listen(GatewayModule.register([link(executor, EXECUTOR)]), {
    host,
    port,
    publicUrl: publicUrl(),
  });
  reachedAt = gateway.publicUrl;
  folder.write(LOCAL_FILES.url, gateway.localUrl);
  stopOnSignal(gateway);
  process.on('unhandledRejection', (error) => log.error({ err: error }, 'unhandled rejection'));

  while (!(await gateway.isReady())) await sleep(20);
  console.log(`Toolgate is ready at ${gateway.publicUrl}, with its data in ${folder.path}`);
}

function readConfig(file: string | undefined): ConfigByTenant {
  if (file !== undefined || existsSync(DEFAULT_CONFIG)) return loadConfig(file ?? DEFAULT_CONFIG, process.env);
  console.error(`There is no ${DEFAULT_CONFIG} here, so no servers are set up. \`toolgate init\` writes one.`);
  return { [DEFAULT_TENANT]: EMPTY_CONFIG };
}

function stopOnSignal(gateway: Gateway): void {
  let stopping: Promise<void> | undefined;
  // A terminal and the script that started this may each send the signal, so a second one changes nothing.
  const stop = (): void => void (stopping ??= gateway.close().then(() => process.exit(0)));
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
}
