import { higherClass, isJsonObject, ToolClass } from '@toolgate/contracts';
import { BundleFault, type BundleVerdict } from '../bundle.ts';
import { clip } from './clip.ts';

const MOST_MESSAGES = 10;
const MOST_MESSAGE_CHARS = 500;
const WITHOUT_MESSAGE = { deny: "the bundle's deny rule applies", approve: "the bundle's approve rule applies" };

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);

function messagesOf(rule: 'deny' | 'approve', value: unknown): string[] {
  if (value === undefined || value === false) return [];
  if (value === true) return [WITHOUT_MESSAGE[rule]];
  const messages = listOf(value);
  if (!messages.every((message) => typeof message === 'string')) {
    throw new BundleFault(
      `the bundle's ${rule} is not a set of strings, a string or a boolean; write it as \`${rule} contains "why" if …\``,
    );
  }
  return (
    messages
      .toSorted()
      .slice(0, MOST_MESSAGES)
      // Cutting one short could leave half of a secret, which the sanitizer would not know.
      .map(
        (message) =>
          (message.length <= MOST_MESSAGE_CHARS && clip(message, MOST_MESSAGE_CHARS).trim()) || WITHOUT_MESSAGE[rule],
      )
  );
}

function highestClassOf(value: unknown): ToolClass | undefined {
  if (value === undefined) return undefined;
  const classes = listOf(value);
  if (!classes.every((each): each is ToolClass => ToolClass.options.includes(each as ToolClass))) {
    throw new BundleFault(`the bundle's raise is not a class or a set of classes; use ${ToolClass.options.join(', ')}`);
  }
  return classes.length > 0 ? classes.reduce(higherClass) : undefined;
}

/** Reads OPA's result set. A package is always defined, so anything but one object is a fault, never a pass. */
export function verdictOf(results: unknown): BundleVerdict {
  const [only]: unknown[] = Array.isArray(results) && results.length === 1 ? results : [];
  if (!isJsonObject(only) || !isJsonObject(only.result)) {
    throw new BundleFault('the bundle gave no decision; its entrypoint must be a package with deny, approve or raise');
  }
  const { deny, approve, raise } = only.result;
  return { deny: messagesOf('deny', deny), approve: messagesOf('approve', approve), raise: highestClassOf(raise) };
}
