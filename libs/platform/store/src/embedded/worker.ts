import { closeSync, existsSync, fsyncSync, openSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { PGlite } from '@electric-sql/pglite';

/** Wire-protocol bytes to run, or a word about the session. */
export type EngineRequest = Uint8Array | 'reset' | 'close';

interface NodeFileSystem {
  stream_ops: { fsync?(stream: { nfd?: number; node: unknown }): number };
  realPath(node: unknown): string;
  tryFSOperation(operation: () => void): void;
}

const SETTINGS = [
  'fsync=on',
  'wal_sync_method=fsync',
  'search_path=public,bullmq',
  'TimeZone=UTC',
  'shared_buffers=32MB',
];

function syncPath(path: string): void {
  const fd = openSync(path, 'r');
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** A store that a crash left half made must never be mistaken for a whole one, so it is made aside and moved. */
async function create(folder: string): Promise<void> {
  const draft = `${folder}.draft`;
  rmSync(draft, { recursive: true, force: true });
  await (await PGlite.create(draft)).close();
  for (const name of ['.', ...readdirSync(draft, { recursive: true, encoding: 'utf8' })]) syncPath(join(draft, name));
  renameSync(draft, folder);
  syncPath(dirname(folder));
}

/** As shipped, PGlite starts with fsync off (-F) and its file system has no fsync to call. */
async function openSynced(folder: string): Promise<PGlite> {
  const startParams = [
    ...PGlite.defaultStartParams.filter((flag) => flag !== '-F'),
    ...SETTINGS.flatMap((setting) => ['-c', setting]),
  ];
  const database = await PGlite.create(folder, { startParams });
  const files = (database.Module as unknown as { NODEFS: NodeFileSystem }).NODEFS;
  files.stream_ops.fsync = ({ nfd, node }) => {
    // A directory's stream has no descriptor.
    files.tryFSOperation(() => (nfd === undefined ? syncPath(files.realPath(node)) : fsyncSync(nfd)));
    return 0;
  };
  return database;
}

async function answer(database: PGlite, port: MessagePort, request: EngineRequest): Promise<void> {
  if (request === 'close') {
    await database.close();
    return port.close();
  }
  const chunks: Uint8Array[] = [];
  if (request === 'reset') await database.exec('ROLLBACK; DEALLOCATE ALL');
  else
    await database.execProtocolRawStream(request, {
      syncToFs: false,
      onRawData: (bytes) => chunks.push(bytes.slice()),
    });
  port.postMessage(Buffer.concat(chunks));
}

const folder = workerData as string;
const port = parentPort as MessagePort;
if (!existsSync(folder)) await create(folder);
const database = await openSynced(folder);
let turn = Promise.resolve();
port.on('message', (request: EngineRequest) => {
  turn = turn.then(() => answer(database, port, request));
});
port.postMessage('ready');
