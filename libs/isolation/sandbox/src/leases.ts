import { execFile } from 'node:child_process';
import { chown, mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type LeaseGrant, messageOf, type SandboxCommand, type SandboxExit } from '@toolgate/contracts';
import { newId } from '@toolgate/digest';
import { LRUCache } from 'lru-cache';
import { isRoot, UNPRIVILEGED_ID } from './bubblewrap-command.ts';
import { runInBubblewrap } from './bubblewrap.ts';

const IDLE_MS = 30 * 60_000;
const NEEDS = 'Linux with bubblewrap 0.8 or later, bash and util-linux, and user namespaces allowed';

/** A lease is one run's right to a sandbox around its workspace. An idle one ends; the workspace stays. */
export class Leases {
  private readonly idsByRun = new LRUCache<string, string>({ max: 50_000, ttl: IDLE_MS, updateAgeOnGet: true });
  private readonly workspaces = new LRUCache<string, string>({ max: 50_000, ttl: IDLE_MS, updateAgeOnGet: true });
  private probed: Promise<string | null> | undefined;

  constructor(private readonly dataFolder: string) {}

  /** What this host lacks for sandboxes, found by starting one; null when it lacks nothing. */
  needs(): Promise<string | null> {
    return (this.probed ??= this.probe());
  }

  async take(runKey: string): Promise<LeaseGrant> {
    const needs = await this.needs();
    if (needs) return { granted: false, message: `No sandbox is available. It needs ${needs}.` };
    const leaseId = this.idsByRun.get(runKey) ?? newId('lease');
    this.idsByRun.set(runKey, leaseId);
    this.workspaces.set(leaseId, await this.makeWorkspace(runKey));
    return { granted: true, leaseId, driver: 'bubblewrap' };
  }

  run(leaseId: string, command: SandboxCommand): Promise<SandboxExit> {
    const workspace = this.workspaces.get(leaseId);
    if (!workspace) throw new Error('The lease has ended.');
    return runInBubblewrap({ workspace, dataFolder: this.dataFolder }, command);
  }

  async release(runKey: string): Promise<void> {
    this.workspaces.delete(this.idsByRun.get(runKey) ?? '');
    this.idsByRun.delete(runKey);
    const workspace = this.pathOf(runKey);
    // Package managers leave read-only folders. chmod does not follow the links that it meets on the way.
    if (!isRoot) await promisify(execFile)('chmod', ['-R', 'u+rwX', workspace]).catch(() => undefined);
    await rm(workspace, { recursive: true, force: true });
  }

  private pathOf(runKey: string): string {
    return join(this.dataFolder, 'workspaces', runKey.replace(/\W/g, '-'));
  }

  private async makeWorkspace(runKey: string): Promise<string> {
    const workspace = this.pathOf(runKey);
    await mkdir(workspace, { recursive: true, mode: 0o700 });
    if (isRoot) await chown(workspace, UNPRIVILEGED_ID, UNPRIVILEGED_ID);
    return workspace;
  }

  private async probe(): Promise<string | null> {
    if (process.platform !== 'linux') return NEEDS;
    try {
      const place = { workspace: await this.makeWorkspace('probe'), dataFolder: this.dataFolder };
      const exit = await runInBubblewrap(place, {
        script: 'true',
        timeoutMs: 8000,
        outputBytes: 500,
        signal: new AbortController().signal,
      });
      return exit.exitCode === 0 ? null : `${NEEDS} (${exit.stderr.trim() || `exit code ${exit.exitCode}`})`;
    } catch (error) {
      return `${NEEDS} (${messageOf(error)})`;
    }
  }
}
