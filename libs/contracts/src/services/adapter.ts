import type { JsonObject } from '../json.ts';
import type { ToolDescriptor } from '../tool.ts';
import type { Dispatcher } from './dispatch.ts';

export const ADAPTER = 'toolgate.adapter';

export interface AdapterTool {
  descriptor: ToolDescriptor;
  /** What is missing on the adapter's host, or null when the tool can run. */
  needs: string | null;
}

export type LeaseGrant = { granted: true; leaseId: string; driver: string } | { granted: false; message: string };

export interface AdapterRequest {
  callId: string;
  tool: string;
  arguments: JsonObject;
  leaseId: string;
}

/** Runs built-in tools in sandboxes. `runKey` tells one run from every other, across tenants and callers. */
export interface Adapter extends Dispatcher<AdapterRequest> {
  describeTools(): Promise<AdapterTool[]>;
  lease(request: { runKey: string }): Promise<LeaseGrant>;
  /** Ends the run's lease and deletes its workspace. */
  release(request: { runKey: string }): Promise<void>;
}
