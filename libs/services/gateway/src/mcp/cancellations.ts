import type { Executor, Principal } from '@toolgate/contracts';
import { hashJson } from '@toolgate/digest';

/** Names one request. Its id is unique within a session, but clients that have none may share a key and an id. */
export interface RequestName {
  principal: Principal;
  session: string | null;
  id: string | number;
}

const waiterOf = ({ principal, session, id }: RequestName): { principal: Principal; waiter: string } => ({
  principal,
  waiter: hashJson([principal.keyId, principal.tenant, principal.subject, principal.user, session, id]),
});

/** A 2025 client cancels with a message of its own, to any gateway, and may leave the request's connection open. */
export function cancelRequest(executor: Executor, request: RequestName): Promise<void> {
  return executor.abandonWait(waiterOf(request));
}

/** Gives the test of whether a request has been cancelled. In a session, that may have happened before it arrived. */
export async function watchRequest(executor: Executor, request: RequestName): Promise<() => Promise<boolean>> {
  const times = (): Promise<number> => executor.timesAbandoned(waiterOf(request));
  const before = request.session === null ? await times() : 0;
  return async () => {
    const now = await times();
    return now > 0 && now !== before;
  };
}
