export { freePort } from '../e2e/support/ports.js';
export { startPostgres } from '../e2e/support/postgres.js';
export { postgresBin } from '../e2e/support/programs.js';
export { ADMIN_KEY, spawnServer } from '../e2e/support/server-process.js';
