/** Defined by the bundler, and by the test runner for code that runs from source. */
declare const BUILD_FOLDER_URL: string;

/** A file that ships beside the bundle: a worker, the policy module or a migration. */
export function builtFile(name: string): URL {
  return new URL(name, BUILD_FOLDER_URL);
}
