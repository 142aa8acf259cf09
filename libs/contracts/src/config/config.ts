import { z } from 'zod';
import { ToolClass } from '../classes.ts';
import { durationBetween } from '../duration.ts';
import { DEFAULT_TENANT, Label, Name } from '../names.ts';
import { AuditConfig, NotifyConfig, WebhookConfig } from './audit.ts';
import { AgentConfig, GroupConfig, PermissionConfig } from './permissions.ts';
import { checkReferences } from './references.ts';
import { RuleConfig } from './rules.ts';
import { SanitizerConfig } from './sanitizer.ts';
import { section } from './section.ts';
import { ServerConfig } from './servers.ts';

const HostAndPort = z
  .string()
  .refine(
    (text) => /^[^/@?#\s]+:\d+$/.test(text) && URL.canParse(`http://${text}`),
    'must be host:port, such as 10.0.0.5:8080 or [::1]:3000',
  );

const tenantShape = {
  environment: Label.default('development'),
  environments: z.record(Label, section({ raise: z.partialRecord(ToolClass, ToolClass).default({}) })).default({}),
  approvals: section({
    gated: z.array(ToolClass).default(['external', 'production', 'publication', 'spend']),
    expiresIn: durationBetween('1ms', '365d').default('15m'),
    mcpHold: durationBetween('0s', '1h').default('45s'),
  }).prefault({}),
  permissions: PermissionConfig.prefault({}),
  agents: z.record(Label, AgentConfig).default({}),
  groups: z.record(Label, GroupConfig).default({}),
  mcpServers: z.record(Label, ServerConfig).default({}),
  rules: z.array(RuleConfig).default([]),
  sanitizer: SanitizerConfig.prefault({}),
  audit: AuditConfig.prefault({}),
  webhooks: z.record(Name, WebhookConfig).default({}),
  notify: NotifyConfig.prefault({}),
  sandbox: section({
    driver: z.enum(['auto', 'bubblewrap']).default('auto'),
    egress: z.array(z.string()).max(0, 'must be empty: sandboxes have no network').default([]),
  }).prefault({}),
};

const TenantShape = section(tenantShape);
export type TenantConfig = z.infer<typeof TenantShape>;
export const TenantConfig = TenantShape.superRefine(checkReferences);

/** toolgate.yaml: the tenant `default`, further tenants, and what only the operator may set. */
export const ConfigFile = section({
  ...tenantShape,
  egress: section({ allowPrivate: z.array(HostAndPort).default([]) }).prefault({}),
  tenants: z
    .record(
      Name.refine((name) => name !== DEFAULT_TENANT, 'is the tenant that the top of the file describes'),
      TenantConfig,
    )
    .default({}),
}).superRefine(checkReferences);
export type ConfigFile = z.infer<typeof ConfigFile>;

/** One tenant's share of the operator's file, as stored in a revision. */
export interface AppliedConfig extends TenantConfig {
  allowPrivate: string[];
  /** Values of the `${env:NAME}` references in its servers' headers. */
  headerVariables: Record<string, string>;
}
