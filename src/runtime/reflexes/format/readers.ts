import { hasRole } from '../../hermes/tools.ts';
import { onlyReads as commandOnlyReads } from '../../system/shell/readers.ts';
import { parseShell, type ShellCommand } from '../../system/shell/syntax.ts';
import type { ToolCall } from './reflex.ts';

/** A reflex's reads run without consent, so they nest nothing. ast-grep loads libraries that a project names. */
const isPlainRead = (command: ShellCommand): boolean =>
  command.kind === 'simple' &&
  command.aside.length === 0 &&
  command.words[0] !== 'ast-grep' &&
  commandOnlyReads(command);

/** Whether the call is known to change nothing. Whatever is not on the list counts as a write. */
export function isRead({ tool, args }: ToolCall): boolean {
  if (!hasRole(tool, 'shell')) return hasRole(tool, 'read', 'search', 'skillList', 'skillView');
  return parseShell(String(args.command)).every(
    ({ pipelines, background }) => !background && pipelines.every(({ commands }) => commands.every(isPlainRead)),
  );
}
