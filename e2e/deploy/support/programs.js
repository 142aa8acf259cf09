import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { root } from '../../support/server-process.js';

export const pathOf = (program) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);

export const has = (...programs) => programs.every(pathOf);

/**
 * Resolves with a program's stdout, and rejects with all its output. It inherits only PATH, so that the developer's own
 * engine, cluster and settings are never used.
 */
export function run(program, args, { env, input = '', cwd = root } = {}) {
  const options = { cwd, env: { PATH: process.env.PATH, ...env }, maxBuffer: Infinity };
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, options, (error, stdout) =>
      error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve(stdout),
    );
    child.stdin.on('error', () => {}).end(input);
  });
}
