/* oxlint-disable @nx/enforce-module-boundaries -- e2e is no package, so a path is the only way to share these. */
export { freePort } from '../e2e/support/ports.js';
export { startPostgres } from '../e2e/support/postgres.js';
export { postgresBin } from '../e2e/support/programs.js';
export { ADMIN_KEY, spawnServer } from '../e2e/support/server-process.js';
