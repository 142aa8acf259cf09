import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import {
  type AppliedConfig,
  ConfigFile,
  CREDENTIAL_REFERENCE,
  DEFAULT_TENANT,
  messageOf,
  SetupError,
  TenantConfig,
} from '@toolgate/contracts';
import type { z } from 'zod';
import { readAsMeant } from './as-meant.ts';
import { ConfigSource, type Fault } from './source.ts';
import { type Environment, expandVariables } from './variables.ts';

export type ConfigByTenant = Record<string, AppliedConfig>;

/** What a tenant that the file does not describe has: no servers, and the minimal profile. */
export const EMPTY_CONFIG: AppliedConfig = { ...TenantConfig.parse({}), allowPrivate: [], headerVariables: {} };

export function loadConfig(file: string, environment: Environment): ConfigByTenant {
  const source = new ConfigSource(file, readText(file));
  const value = expandVariables(source, source.value(), environment);
  readAsMeant(source, value, ConfigFile);
  const parsed = ConfigFile.safeParse(value, { error: plainMessage });
  if (!parsed.success) return source.fail(parsed.error.issues.flatMap((issue) => faultsOf(source, issue)));

  const { tenants, egress, ...top } = parsed.data;
  const apply = (config: TenantConfig): AppliedConfig => {
    // Relative paths mean the same wherever Toolgate is started.
    const { checkpoints } = config.audit;
    if (checkpoints.file !== undefined) checkpoints.file = resolve(dirname(file), checkpoints.file);
    for (const server of Object.values(config.mcpServers)) {
      if (server.command !== undefined) server.cwd = resolve(dirname(file), server.cwd ?? '.');
    }
    return { ...config, allowPrivate: egress.allowPrivate, headerVariables: headerVariables(config, environment) };
  };
  return Object.fromEntries(
    Object.entries({ [DEFAULT_TENANT]: top, ...tenants }).map(([name, config]) => [name, apply(config)]),
  );
}

function readText(file: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    throw new SetupError(`Cannot read ${file} (${messageOf(error)}). \`toolgate init\` writes a config to start from.`);
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new SetupError(`${file} is not UTF-8 text. Save it with the UTF-8 encoding.`);
  }
}

function headerVariables(config: TenantConfig, environment: Environment): Record<string, string> {
  const headers = Object.values(config.mcpServers).flatMap((server) => Object.values(server.headers));
  const references = headers.flatMap((header) => [...header.matchAll(CREDENTIAL_REFERENCE)]);
  return Object.fromEntries(
    references.filter(([, kind]) => kind === 'env').map(([, , name = '']) => [name, environment[name] ?? '']),
  );
}

const KINDS: Record<string, string> = {
  object: 'a mapping of keys to values',
  record: 'a mapping of keys to values',
  array: 'a list, such as [a, b]',
  string: 'text. If it has ":" or brackets in it, put it in quotes',
  number: 'a number, without quotes',
  boolean: 'true or false',
};

function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === null) return 'has no value. Give it one, or remove it.';
  if (issue.code === 'invalid_value') return `must be one of: ${issue.values.join(', ')}`;
  if (issue.code === 'too_small') return 'must not be empty';
  if (issue.code === 'unrecognized_keys') return 'is not a known key';
  if (issue.code !== 'invalid_type') return undefined;
  return issue.input === undefined ? 'is missing. Add it.' : `must be ${KINDS[issue.expected] ?? issue.expected}`;
}

function faultsOf(source: ConfigSource, issue: z.core.$ZodIssue): Fault[] {
  if (issue.code === 'invalid_key') return issue.issues.map(({ message }) => source.faultAt(issue.path, message));
  // The message suggests a fix for the first unknown key only.
  const path = issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
  return [source.faultAt(path, issue.message)];
}
