import type { GatewayEvent } from '@toolgate/client';
import type { Command } from 'commander';
import { connect } from '../connect.ts';
import { callerName, visible } from '../output.ts';
import { globals } from '../program.ts';

export function addEventsCommand(program: Command): void {
  program
    .command('events')
    .description('follow events as they happen')
    .option('--cursor <id>', 'resume after this event; 0 starts at the oldest that is kept')
    .action(async ({ cursor }: { cursor?: string }) => {
      let last = cursor;
      const events = await connect().events({ cursor });
      try {
        for await (const event of events) {
          console.log(
            visible(globals().json ? JSON.stringify(event) : `${event.at}  ${event.type}  ${summaryOf(event)}`),
          );
          last = event.id;
        }
      } catch (error) {
        throw new Error(`The stream ended.${last === undefined ? '' : ` To resume it, add --cursor ${last}`}`, {
          cause: error,
        });
      }
    });
}

function summaryOf(event: GatewayEvent): string {
  if (event.type === 'ServerChange')
    return `${event.server} is ${event.status}${event.error ? `: ${event.error}` : ''}`;
  if (event.type === 'LogCheckpoint') return `${event.checkpoint.split('\n')[1]} entries`;
  if (event.type === 'AccessRequest' || event.type === 'AccessDecision')
    return `${event.requestId}  ${event.user ?? event.agent}  ${event.server}${'by' in event ? `  ${event.decision} by ${event.by}` : ''}`;
  const call = `${event.callId}  ${callerName(event)}  ${event.tool}`;
  if (event.type === 'ToolApprovalRequest') return `${call}  toolgate approve ${event.approvalId}`;
  if (event.type === 'ToolApprovalDecision') return `${call}  ${event.decision} by ${event.by}`;
  if (event.type === 'ContentDelta') return `${call}  ${event.message ?? event.progress}`;
  return event.type === 'ToolCallComplete' ? `${call}  ${event.status}` : call;
}
