import { Module } from '@nestjs/common';
import { REGISTRY } from '@toolgate/contracts';
import { McpServerRegistry } from './mcp-server-registry.ts';

@Module({ providers: [{ provide: REGISTRY, useClass: McpServerRegistry }], exports: [REGISTRY] })
export class RegistryModule {}
