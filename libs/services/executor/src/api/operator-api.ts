import { join } from 'node:path';
import { actorOf, type OperatorApi, Refusal } from '@toolgate/contracts';
import { newId } from '@toolgate/digest';
import { backUpRecords } from '../maintenance/maintenance.ts';
import type { Parts } from '../parts.ts';
import { recordEverywhere } from '../records.ts';

export function operatorApi(
  parts: Pick<Parts, 'store' | 'signer' | 'outbox' | 'catchUp'>,
  dataFolder: string | undefined,
): OperatorApi {
  const { store, signer, outbox } = parts;
  return {
    async rotateSigningKey({ principal }) {
      // The old key signs the entry that names the new one, so whoever holds the old can trust its successor.
      const key = await store.prisma.$transaction(async (transaction) => {
        const made = await signer.rotate(transaction);
        await recordEverywhere(outbox, transaction, actorOf(principal), 'signing-key.rotate', { key: made });
        return made;
      });
      await parts.catchUp.everywhere();
      return key;
    },

    async createBackup({ principal }) {
      if (dataFolder === undefined)
        throw new Refusal(
          'invalid_request',
          'This set-up keeps no files. Run `toolgate backup` with TOOLGATE_DATABASE_URL.',
        );
      const file = join(dataFolder, `${newId('backup')}.gz`);
      await backUpRecords(parts, actorOf(principal), file);
      return { file };
    },
  };
}
