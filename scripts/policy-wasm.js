// Compiles the Rego to the committed wasm module, so that users need no compiler. With --check, only compares the two.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root, run } from './programs.js';

const cwd = join(root, 'libs/governance/policy/rego');
const scratch = mkdtempSync(join(tmpdir(), 'toolgate-policy-'));
run('opa', ['check', '--strict', 'rules.rego'], { cwd });
run('opa', ['fmt', '--fail', '--list', 'rules.rego'], { cwd });
run('opa', ['build', '--target', 'wasm', '--output', join(scratch, 'bundle.tar.gz'), 'rules.rego'], { cwd });
run('tar', ['-xzf', 'bundle.tar.gz'], { cwd: scratch, stdio: 'ignore' });
const built = readFileSync(join(scratch, 'policy.wasm'));
rmSync(scratch, { recursive: true });

const committed = join(cwd, 'rules.wasm');
if (!process.argv.includes('--check')) writeFileSync(committed, built);
else if (!built.equals(readFileSync(committed))) {
  console.error(
    'rules.wasm is not what rules.rego compiles to. Run `npm run policy` with OPA 1.17.0, and commit the result.',
  );
  process.exit(1);
}
