import { type Builtin, BUILTIN_DESCRIPTORS } from '@toolgate/catalog';
import { messageOf } from '@toolgate/contracts';
import { log } from '@toolgate/telemetry';
import type { Parts } from '../parts.ts';

/** Keeps the built-in tools in the catalog as adapters come and go. Resolves once one has described its own. */
export function followBuiltins({
  adapters,
  sessions,
  snapshots,
}: Pick<Parts, 'adapters' | 'sessions' | 'snapshots'>): Promise<void> {
  const own = sessions.tools.map(({ descriptor }): Builtin => ({ descriptor, needs: null, host: 'session' }));
  // Until an adapter has spoken, its tools are unavailable. They are not unknown, which would deny their calls.
  const awaited = BUILTIN_DESCRIPTORS.filter((each) => !own.some(({ descriptor }) => descriptor === each));
  const needs = 'a tool-adapter, and none has been reached';
  snapshots.setBuiltins([...awaited.map((descriptor): Builtin => ({ descriptor, needs, host: 'sandbox' })), ...own]);
  return new Promise((described) => {
    const describe = async (): Promise<void> => {
      const tools = await adapters.all()[0]?.describeTools();
      if (!tools) return;
      snapshots.setBuiltins([...tools.map((tool): Builtin => ({ ...tool, host: 'sandbox' })), ...own]);
      described();
    };
    const follow = (): void =>
      void describe().catch((error: unknown) =>
        log.warn({ reason: messageOf(error) }, 'could not list built-in tools'),
      );
    adapters.watch(follow);
    follow();
  });
}
