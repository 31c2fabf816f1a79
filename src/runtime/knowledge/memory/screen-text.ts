import { InputError } from '../../base/errors.ts';
import { plainLine } from '../../base/text/plain-text.ts';
import { findSecrets, MASK, maskSecrets } from '../../base/text/secrets.ts';

export const MAX_TEXT_LENGTH = 1000;
/** Characters that a card would not show and a model would read. Joiners stay: scripts and emoji need them. */
const INVISIBLE = /[\u200b\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]/gu;

export const tidy = (text: string): string => plainLine(text.replace(INVISIBLE, '')).normalize();

/** The text as it may be stored: one line, its secrets masked. Every write of memory passes through here. */
export function screenText(raw: string): string {
  const line = tidy(raw);
  if (line.length > MAX_TEXT_LENGTH) {
    throw new InputError(
      `The text has ${line.length} characters; the limit is ${MAX_TEXT_LENGTH}.`,
      'Keep to one fact, and add the others one by one.',
    );
  }
  const text = maskSecrets(line);
  if (/[\p{L}\p{N}]/u.test(text.replaceAll(MASK, ''))) return text;
  if (findSecrets(line).length === 0) throw new InputError('There is no text to remember.', 'Give it in a sentence.');
  throw new InputError('The text is only a secret, and omh stores none.', 'Say where the secret is kept instead.');
}
