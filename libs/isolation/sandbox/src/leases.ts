import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { chown, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type LeaseGrant, messageOf, type SandboxCommand, type SandboxExit } from '@toolgate/contracts';
import { newId } from '@toolgate/digest';
import { LRUCache } from 'lru-cache';
import { isRoot, UNPRIVILEGED_ID } from './bubblewrap-command.ts';
import { runInBubblewrap } from './bubblewrap.ts';

const IDLE_MS = 30 * 60_000;
const PROBE_MS = 8000;
const NEEDS = 'Linux with bubblewrap 0.8 or later, bash and util-linux, and user namespaces allowed';
const runProgram = promisify(execFile);

interface RunningCommand {
  workspace: string;
  stopper: AbortController;
  exit: Promise<SandboxExit>;
}

/** A lease is one run's right to a sandbox around its workspace. An idle one ends; the workspace stays. */
export class Leases {
  private readonly idsByRun = new LRUCache<string, string>({ max: 50_000, ttl: IDLE_MS, updateAgeOnGet: true });
  private readonly workspaces = new LRUCache<string, string>({ max: 50_000, ttl: IDLE_MS, updateAgeOnGet: true });
  private readonly running = new Set<RunningCommand>();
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

  async run(leaseId: string, command: SandboxCommand): Promise<SandboxExit> {
    const workspace = this.workspaces.get(leaseId);
    if (!workspace) throw new Error('The lease has ended.');
    const stopper = new AbortController();
    const signal = AbortSignal.any([command.signal, stopper.signal]);
    const exit = runInBubblewrap({ workspace, dataFolder: this.dataFolder }, { ...command, signal });
    const running = { workspace, stopper, exit };
    this.running.add(running);
    await exit.finally(() => this.running.delete(running));
    if (stopper.signal.aborted) throw new Error('The command was stopped, because its run was closed.');
    return exit;
  }

  async release(runKey: string): Promise<void> {
    this.workspaces.delete(this.idsByRun.get(runKey) ?? '');
    this.idsByRun.delete(runKey);
    const workspace = this.pathOf(runKey);
    const inside = [...this.running].filter((command) => command.workspace === workspace);
    for (const { stopper } of inside) stopper.abort();
    await Promise.allSettled(inside.map(({ exit }) => exit));
    if (!existsSync(workspace)) return;
    // Package managers leave read-only folders. chmod does not follow the links that it meets on the way.
    if (!isRoot) await runProgram('chmod', ['-R', 'u+rwX', workspace]).catch(() => undefined);
    // Node's own rm fails on a path longer than PATH_MAX, which a command can make.
    await runProgram('rm', ['-rf', workspace]);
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
      await runProgram('bwrap', ['--version'], { timeout: PROBE_MS });
      const place = { workspace: await this.makeWorkspace('probe'), dataFolder: this.dataFolder };
      const exit = await runInBubblewrap(place, {
        script: 'true',
        timeoutMs: PROBE_MS,
        outputBytes: 500,
        signal: new AbortController().signal,
      });
      return exit.exitCode === 0 ? null : `${NEEDS} (${exit.stderr.trim() || `exit code ${exit.exitCode}`})`;
    } catch (error) {
      const isMissing = messageOf(error) === 'spawn bwrap ENOENT';
      return `${NEEDS} (${isMissing ? 'bwrap is not on PATH' : messageOf(error).trim()})`;
    }
  }
}
