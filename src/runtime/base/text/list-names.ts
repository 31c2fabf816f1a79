import { plainLine } from './plain-text.ts';

/** The first few names, for a message: `a, b, c and 12 more`. */
export function listNames(names: readonly string[], limit = 5): string {
  const shown = names.slice(0, limit).map(plainLine).join(', ');
  return names.length > limit ? `${shown} and ${names.length - limit} more` : shown;
}
