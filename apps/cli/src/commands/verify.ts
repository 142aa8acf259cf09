import { open } from 'node:fs/promises';
import { type Verified, VerificationFailure, verifyExport } from '@toolgate/proofs';
import type { Command } from 'commander';
import { readCheckpoints, readKeys, readReceipts, requireFile } from '../evidence.ts';
import { print, printJson, visibleLines } from '../output.ts';
import { globals } from '../program.ts';
import { Progress } from '../progress.ts';

interface VerifyFlags {
  jwks: string;
  since?: string;
  receipt?: string;
}

export function addVerifyCommand(program: Command): void {
  program
    .command('verify')
    .description('check an export of the log, with no server; exits 1 and names the first fault if there is one')
    .argument('<export>', 'a file from `toolgate log export`')
    .requiredOption('--jwks <file>', 'the keys to trust, from `toolgate log jwks`')
    .option('--since <file>', 'earlier checkpoints, whose trees the export must contain')
    .option('--receipt <file>', 'receipts that the export must contain')
    .action(async (file: string, flags: VerifyFlags) => {
      try {
        const { origin, size, root, provenThrough } = await verify(file, flags);
        print({ verified: true, origin, size, root: root.toString('base64'), provenThrough }, () =>
          visibleLines(describe(origin, size, provenThrough)),
        );
      } catch (error) {
        if (error instanceof VerificationFailure && globals().json)
          printJson({ verified: false, fault: error.message });
        throw error;
      }
    });
}

async function verify(file: string, { jwks, since, receipt }: VerifyFlags): Promise<Verified> {
  const keys = readKeys(jwks);
  const checkpoints = since === undefined ? [] : readCheckpoints(since, keys);
  const receipts = receipt === undefined ? [] : await readReceipts(receipt, keys);
  const handle = await open(requireFile(file));
  const progress = new Progress('Verifying', (await handle.stat()).size);
  async function* lines(): AsyncGenerator<string> {
    let chars = 0;
    for await (const line of handle.readLines()) {
      progress.show((chars += line.length + 1));
      yield line;
    }
  }
  return verifyExport(lines(), keys, { checkpoints, receipts }).finally(() => progress.end());
}

function describe(origin: string, size: number, provenThrough: number | null): string {
  const sound = `Verified ${size} entries of ${origin}: every signature, their order, and the root.`;
  if (provenThrough !== null) return `${sound}\nThe first ${provenThrough} are those of the checkpoint that you hold.`;
  return `${sound}\nNote: completeness is unproved. An older or rewritten history could pass too; give an earlier checkpoint with --since.`;
}
