import { readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';
import { postgresBin } from './e2e/support/programs.js';

const { version } = JSON.parse(readFileSync(new URL('package.json', import.meta.url), 'utf8'));

/** The same end-to-end suite runs on each store. On Postgres, every message between the modules also goes through JSON. */
const endToEnd = (store) => ({
  extends: true,
  test: { name: store, include: ['e2e/*.test.ts'], provide: { store } },
});

export default defineConfig({
  define: {
    BUILD_FOLDER_URL: JSON.stringify(new URL('dist/', import.meta.url).href),
    BUILD_VERSION: JSON.stringify(version),
  },
  test: {
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
    maxWorkers: 2,
    reporters: ['default', './e2e/support/skip-reporter.js'],
    projects: [
      { extends: true, test: { name: 'unit', include: ['{apps,libs}/**/*.test.ts'] } },
      // What does not depend on the store runs once.
      { extends: true, test: { name: 'once', include: ['e2e/once/*.test.ts'], provide: { store: 'embedded' } } },
      endToEnd('embedded'),
      ...(postgresBin ? [endToEnd('postgres')] : []),
    ].map(withSetup),
  },
});

function withSetup(project) {
  return project.test.provide
    ? { ...project, test: { ...project.test, globalSetup: 'e2e/support/global-setup.js' } }
    : project;
}
