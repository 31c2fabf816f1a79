import { InputError } from '../base/errors.ts';
import { plainLine } from '../base/text/plain-text.ts';
import { didYouMean } from '../base/text/words.ts';

export type Owner = 'hermes' | 'claude-code' | 'codex';

/** `api` is paid by the token. */
export type Billing = 'subscription' | 'api';

export const OWNERS: readonly Owner[] = ['hermes', 'claude-code', 'codex'];

export const OWNER_TITLES: Readonly<Record<Owner, string>> = {
  hermes: 'Hermes',
  'claude-code': 'Claude Code',
  codex: 'Codex',
};

/** The owner that a person means by this word. */
export function parseOwner(word: string): Owner {
  const name = word.trim().toLowerCase();
  const owner = /^claude([ _]?code)?$/.test(name) ? 'claude-code' : OWNERS.find((each) => each === name);
  if (owner) return owner;
  const problem = name ? `"${plainLine(word)}" is not an owner.${didYouMean(name, OWNERS)}` : 'No owner was named.';
  throw new InputError(problem, `The owner is one of: ${OWNERS.join(', ')}.`);
}

export function describeBilling(billing: Billing | null): string {
  return billing === 'api' ? 'api, paid by the token' : (billing ?? 'unknown');
}
