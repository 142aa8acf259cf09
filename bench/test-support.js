export { freePort } from '../e2e/support/ports.js';
export { query, startPostgres } from '../e2e/support/postgres.js';
export { postgresBin } from '../e2e/support/programs.js';
export { ADMIN_KEY, cleanEnvironment, cli, spawnServer } from '../e2e/support/server-process.js';
