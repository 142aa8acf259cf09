import type { Builtin } from '@toolgate/catalog';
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
  snapshots.setBuiltins(own);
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
