import { quoteText } from '../../base/text/quote.ts';
import { hasRole, toolNames } from '../../hermes/tools.ts';
import { onlyReads } from '../../system/shell/readers.ts';
import { flatten, scanShell } from '../../system/shell/syntax.ts';
import type { GuardedCall } from '../call.ts';
import type { Guard } from '../judge.ts';

const READERS = new Set([
  ...toolNames(
    'read',
    'search',
    'terminalPane',
    'webSearch',
    'webFetch',
    'vision',
    'history',
    'skillList',
    'skillView',
  ),
  ...toolNames('menuSearch', 'menuDescribe', 'pageText', 'pageImages', 'ask', 'todo'),
  'omh_todo',
]);
/** With any other argument, a subagent might be another program, whose calls no guard sees. */
const PLAIN_DELEGATION = new Set(
  'goal context tasks role toolsets background max_iterations output_schema images group action subagent_id message'.split(
    ' ',
  ),
);

export function planGuard(isPlanning: () => boolean, command: () => Promise<string>): Guard {
  return {
    name: 'plan',
    async object(call) {
      const writer = isPlanning() ? possibleWriter(call) : null;
      if (writer === null) return null;
      return `[OMH Plan] Plan mode allows only known readers, and ${writer} is not one.\nFinish the plan and show it. The user accepts it with ${await command()} accept.`;
    },
  };
}

/** What in the call may change something, or null. */
export function possibleWriter({ name, args, commands }: GuardedCall): string | null {
  if (!hasRole(name, 'shell')) return toolReads(name, args) ? null : name;
  const writer = commands.flatMap((text) => flatten(scanShell(text))).find((command) => !onlyReads(command));
  return writer ? quoteText([...writer.words, ...(writer.writes ? ['> …'] : [])].join(' ')) : null;
}

function toolReads(name: string, args: GuardedCall['args']): boolean {
  if (hasRole(name, 'process')) return /^(?:list|poll|log|wait)$/.test(String(args.action));
  if (!hasRole(name, 'delegate')) return READERS.has(name);
  const tasks: unknown[] = [args, args.tasks ?? []].flat();
  return tasks.every((task) => Object.keys(task ?? {}).every((key) => PLAIN_DELEGATION.has(key)));
}
