import 'reflect-metadata';
import { ExecutorLinkModule, GatewayModule, listen } from '@toolgate/gateway';
import { runService, settings } from '@toolgate/service';

await runService('gateway', () => {
  const executor = ExecutorLinkModule.register({
    addresses: settings.addresses('TOOLGATE_EXECUTOR_ADDRESS'),
    key: settings.key('TOOLGATE_EXECUTOR_KEY'),
  });
  return listen(GatewayModule.register([executor]), {
    ...settings.listenAddress(7423),
    addressSettings: 'TOOLGATE_PORT or TOOLGATE_HOST',
    publicUrl: settings.requiredPublicUrl(),
    allowedHosts: settings.allowedHosts(),
    maxRequests: settings.maxRequests(),
  });
});
