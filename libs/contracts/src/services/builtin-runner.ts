import { messageOf } from '../errors.ts';
import type { JsonObject } from '../json.ts';
import { type BuiltinTool, type ToolContext, ToolTimeout } from '../tool.ts';
import type { Emit, Outcome, ToolEvent } from './dispatch.ts';

export interface BuiltinRequest {
  callId: string;
  tool: string;
  arguments: JsonObject;
}

/** Runs a set of built-in tools for whichever service hosts them. `Extra` is what that host adds to their context. */
export class BuiltinRunner<Extra> {
  private readonly running = new Map<string, AbortController>();

  constructor(readonly tools: readonly BuiltinTool<ToolContext & Extra>[]) {}

  async run(
    { callId, tool: name, arguments: args }: BuiltinRequest,
    extra: Extra,
    emit: Emit<ToolEvent>,
  ): Promise<Outcome> {
    const tool = this.tools.find(({ descriptor }) => descriptor.name === name);
    if (!tool)
      return { kind: 'not_run', code: 'tool_changed', message: `This version of Toolgate has no tool ${name}.` };
    const controller = new AbortController();
    this.running.set(callId, controller);
    try {
      const context: ToolContext = {
        callId,
        signal: controller.signal,
        progress: (update) => emit({ type: 'progress', ...update }),
      };
      return { kind: 'answered', result: await tool.run(args, { ...context, ...extra }) };
    } catch (error) {
      return {
        kind: 'failed',
        code: error instanceof ToolTimeout ? 'timeout' : 'tool_error',
        message: messageOf(error),
      };
    } finally {
      this.running.delete(callId);
    }
  }

  cancel(callId: string): void {
    this.running.get(callId)?.abort();
  }

  cancelAll(): void {
    for (const controller of this.running.values()) controller.abort();
  }
}
