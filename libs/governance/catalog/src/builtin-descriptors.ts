import type { ToolDescriptor } from '@toolgate/contracts';
import { runtimeTools } from '@toolgate/tools-runtime';
import { sessionTools } from '@toolgate/tools-sessions';

/** Every built-in tool, whether or not anything can run it just now. */
export const BUILTIN_DESCRIPTORS: ToolDescriptor[] = [...runtimeTools, ...sessionTools].map(
  ({ descriptor }) => descriptor,
);
