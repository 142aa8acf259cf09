import { gunzipSync } from 'node:zlib';
import { unpackTar } from 'modern-tar';
import { BUILD_COMMAND, BundleFault } from '../bundle.ts';

const MOST_UNPACKED_MIB = 16;

export interface BundleFiles {
  wasm: Uint8Array<ArrayBuffer>;
  dataJson: Uint8Array;
}

const notAnArchive = (format: string): BundleFault =>
  new BundleFault(`the bundle is not a whole ${format} file; use the .tar.gz that ${BUILD_COMMAND} writes`);

function gunzip(packed: Buffer): Buffer {
  try {
    return gunzipSync(packed, { maxOutputLength: MOST_UNPACKED_MIB * 2 ** 20 });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_BUFFER_TOO_LARGE') throw notAnArchive('gzip');
    throw new BundleFault(`the bundle is over ${MOST_UNPACKED_MIB} MiB when unpacked; build it with less data`);
  }
}

/** Reads the archive in memory. Nothing is written, so its paths can do no harm. */
export async function unpack(archive: string): Promise<BundleFiles> {
  const entries = await unpackTar(gunzip(Buffer.from(archive, 'base64')), { strict: true }).catch(() => {
    throw notAnArchive('tar');
  });
  const files = new Map(entries.map(({ header, data }) => [header.name.replace(/^\.?\//, ''), data]));

  const wasm = files.get('policy.wasm');
  if (!wasm) throw new BundleFault(`the bundle has no policy.wasm; build it with ${BUILD_COMMAND}`);
  // `opa build` merges all data into one file. A rule that missed its data would silently not apply.
  const unmerged = [...files.keys()].find((name) => name !== 'data.json' && /(^|\/)data\.(json|ya?ml)$/.test(name));
  if (unmerged) throw new BundleFault(`the bundle's ${unmerged} would not be loaded; build it with ${BUILD_COMMAND}`);
  return { wasm: new Uint8Array(wasm), dataJson: files.get('data.json') ?? Buffer.from('{}') };
}
