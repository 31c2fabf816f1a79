import { findSecrets, MASK } from '../../base/text/secrets.ts';
import { hasRole } from '../../hermes/tools.ts';
import type { ToolCall } from '../format/reflex.ts';

const MAX_COMMAND = 300;
const DELETES =
  /(?:^|[\s;&|(/])(?:rm|rmdir|unlink|shred|truncate|dd|mkfs|kill|pkill|killall|sudo|drop|delete|destroy|prune|purge|uninstall)\b|-delete\b|\bgit\b.*\b(?:clean|reset|restore|checkout\s+(?:--|\.))|\bgit\b.*\s(?:--force|-[fdD]\b)/i;
const NEVER_ENDS =
  /\b(?:tail|logs|journalctl)\b.*\s(?:-\w*[fF]|--follow)\b|(?:^|[;&|]\s*)(?:watch|top|htop|nohup|sleep|while|less|vim?|nano)\b|--watch\b|\b(?:npm|pnpm|yarn|bun) (?:run )?(?:dev|start|serve)\b|(?<![&>])&\s*$/;
/** Prose, inline programs and scratch files belong to one occasion. */
const ONE_OFF =
  /\n|<<|\{\{|\bgit\b.*\bcommit\b|--(?:message|body|title)\b|\b(?:python[\d.]*|node|perl|ruby|(?:ba)?sh) -[ce]\b/;

/** The call as a reflex would make it, or null for one that no reflex should repeat unread. */
export function repeatable({ tool, args }: ToolCall): ToolCall | null {
  if (hasRole(tool, 'read', 'search')) return { tool, args: Object.fromEntries(Object.entries(args).sort()) };
  if (!hasRole(tool, 'shell') || typeof args.command !== 'string' || args.background || args.pty) return null;
  const command = args.command.trim();
  if (command.length > MAX_COMMAND || [DELETES, NEVER_ENDS, ONE_OFF].some((pattern) => pattern.test(command)))
    return null;
  return {
    tool,
    args: { command, ...(typeof args.workdir === 'string' && args.workdir && { workdir: args.workdir }) },
  };
}

/** Also true of a path to where secrets are kept, and of what Hermes or omh has masked. */
export function mayHoldSecret(text: string): boolean {
  const isSensitive = /\.env\b|\.ssh\b|\.netrc|credentials|auth\.json|\.pem\b|\*\*\*/.test(text);
  return isSensitive || text.includes(MASK) || findSecrets(text).length > 0;
}
