import type { DynamicModule, Type } from '@nestjs/common';
import { type Emit, messageOf, Refusal } from '@toolgate/contracts';

type Method = (request: unknown, emit?: Emit<unknown>) => Promise<unknown>;

function viaJson(value: unknown): unknown {
  return value === undefined ? undefined : JSON.parse(JSON.stringify(value));
}

function overJson(service: Record<string, Method>): object {
  const link =
    (method: Method): Method =>
    async (request, emit) => {
      try {
        return viaJson(await method.call(service, viaJson(request), emit && ((event) => emit(viaJson(event)))));
      } catch (error) {
        throw error instanceof Refusal
          ? new Refusal(error.code, error.message, { retryAfterSeconds: error.retryAfterSeconds })
          : new Error(messageOf(error));
      }
    };
  // Nest calls lifecycle hooks on the service itself, and must not find them on the link as well.
  const isServiceMethod = (name: string): boolean =>
    typeof service[name] === 'function' && !/^(constructor|(on|before)[A-Z].*)$/.test(name);
  return new Proxy(
    {},
    { get: (_target, name: string) => (isServiceMethod(name) ? link(service[name] as Method) : undefined) },
  );
}

/** Stands in for a service's module, and passes each request, event, reply and error through JSON, as a network would. */
export function jsonLink(module: Type | DynamicModule, token: string): DynamicModule {
  const direct = `${token}.direct`;
  const alias = {
    module: class Direct {},
    imports: [module],
    providers: [{ provide: direct, useExisting: token }],
    exports: [direct],
  };
  return {
    module: class JsonLink {},
    imports: [alias],
    providers: [{ provide: token, inject: [direct], useFactory: overJson }],
    exports: [token],
  };
}
