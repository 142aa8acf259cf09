import { z } from 'zod';
import { Risk, ToolClass, ToolLabel } from './classes.ts';
import { Hash } from './json.ts';
import { Label } from './names.ts';

export const ServerTool = z
  .object({
    name: z.string().describe("The upstream's own name"),
    publishedAs: z.string().nullable(),
    description: z.string(),
    status: z.enum(['bound', 'unbound', 'changed', 'disabled']),
    class: ToolClass.nullable(),
    suggestedClass: ToolClass.describe("From the server's annotations, which decide nothing"),
    digest: Hash,
  })
  .meta({ id: 'ServerTool' });
export type ServerTool = z.infer<typeof ServerTool>;

export const Server = z
  .object({
    name: z.string(),
    displayName: z.string(),
    transport: z.enum(['stdio', 'http']),
    status: z.enum(['connecting', 'up', 'down', 'disabled']),
    error: z.string().nullable(),
    stderr: z.string().nullable().describe('The last output of a server that is down, redacted'),
    protocolVersion: z.string().nullable(),
    tools: z.array(ServerTool),
  })
  .meta({ id: 'Server' });
export type Server = z.infer<typeof Server>;

export const NewBinding = z.strictObject({
  tool: Label.describe("The upstream's own name"),
  class: ToolClass,
  risk: Risk.optional(),
  labels: z.array(ToolLabel).max(3).optional().describe("Beside those of the file's binding"),
  digest: Hash.optional().describe('Accept the tool only if this is still its definition'),
});
export type NewBinding = z.infer<typeof NewBinding>;
