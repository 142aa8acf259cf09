// Compiles Rego with the real `opa`, as a user would.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const packageOf = (rego) => /^\s*package\s+([\w.]+)/m.exec(rego)[1].replaceAll('.', '/');

/**
 * The bytes of the .tar.gz. `rego` is one module or a list of them, and so is `entrypoint`, which defaults to every
 * module's package.
 */
export function compileBundle(rego, { data, entrypoint, target = 'wasm', optimize = 0 } = {}) {
  const modules = [rego].flat();
  const cwd = mkdtempSync(join(tmpdir(), 'toolgate-bundle-'));
  try {
    for (const [index, module] of modules.entries()) writeFileSync(join(cwd, `policy${index}.rego`), module);
    if (data !== undefined) writeFileSync(join(cwd, 'data.json'), JSON.stringify(data));
    const entrypoints = [entrypoint ?? modules.map(packageOf)].flat().flatMap((name) => ['-e', name]);
    const args = ['build', '-t', target, '-O', String(optimize), ...entrypoints, '.'];
    const { status, error, stdout, stderr } = spawnSync('opa', args, { cwd, encoding: 'utf8' });
    if (status !== 0) throw new Error(`opa build failed: ${error?.message ?? stdout + stderr}`);
    return readFileSync(join(cwd, 'bundle.tar.gz'));
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
