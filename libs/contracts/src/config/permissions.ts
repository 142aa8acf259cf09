import { z } from 'zod';
import { Label } from '../names.ts';
import { section } from './section.ts';

export const Profile = z.enum(['minimal', 'messaging', 'coding', 'full']);
export type Profile = z.infer<typeof Profile>;

/** Names, globs, `group:NAME` and `group:mcp:SERVER`. */
export const ToolList = z.array(Label);

export const PermissionConfig = section({
  profile: Profile.optional(),
  allow: ToolList.optional(),
  deny: ToolList.default([]),
  alsoAllow: ToolList.default([]),
  byProvider: z.record(Label, section({ profile: Profile.optional(), allow: ToolList.optional() })).default({}),
});
export type PermissionConfig = z.infer<typeof PermissionConfig>;

export const AgentConfig = section({
  ...PermissionConfig.shape,
  provider: Label.optional(),
  environment: Label.optional(),
});
export type AgentConfig = z.infer<typeof AgentConfig>;

export const GroupConfig = section({ members: z.array(Label), allow: ToolList.optional(), deny: ToolList.default([]) });
export type GroupConfig = z.infer<typeof GroupConfig>;
