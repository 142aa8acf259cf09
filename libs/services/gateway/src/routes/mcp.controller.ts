import { Controller, Req, Res } from '@nestjs/common';
import { ApiHeader } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Route } from '../http/route.ts';
import { McpEndpoint } from '../mcp/mcp-endpoint.ts';

@Controller()
export class McpController {
  constructor(private readonly endpoint: McpEndpoint) {}

  @Route('POST', '/mcp', {
    summary: 'MCP over streamable HTTP, in the 2025 and 2026 protocols',
    access: ['agent'],
    answers: { 200: 'A JSON-RPC reply, as JSON or an event stream' },
  })
  @ApiHeader({ name: 'Toolgate-Run', required: false, description: 'Names the run' })
  postMcp(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.endpoint.serve(request, reply);
  }

  @Route('GET', '/mcp', {
    summary: 'Tells a 2025 client that there is no standing event stream',
    access: ['agent'],
    answers: { 405: 'Always' },
  })
  getMcp(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.endpoint.serve(request, reply);
  }

  @Route('DELETE', '/mcp', {
    summary: 'Tells a 2025 client that there is no session state to end',
    access: ['agent'],
    answers: { 405: 'Always' },
  })
  deleteMcp(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.endpoint.serve(request, reply);
  }
}
