import { plainLine } from './plain-text.ts';
import { maskSecrets } from './secrets.ts';

const MAX_LENGTH = 120;

/** A piece of a command or of source code, made fit to stand in a message. */
export function quoteText(text: string): string {
  const line = maskSecrets(plainLine(text));
  return `\`${line.length > MAX_LENGTH ? `${line.slice(0, MAX_LENGTH)}…` : line}\``;
}
