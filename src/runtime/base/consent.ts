import { OmhError } from './errors.ts';

const SPOKE_BY = Symbol('spoke by');

/** Proof that a person asked. What needs one takes this as an argument, and only this file can make it. */
export interface Person {
  readonly [SPOKE_BY]: 'shell' | 'key' | 'slash command';
}

export const isAgent = (): boolean => process.env.OMH_AGENT === '1';

/** Null in an agent's shell. That stops an eager model, not an attacker. */
export const personAtShell = (): Person | null => (isAgent() ? null : { [SPOKE_BY]: 'shell' });

/** Only for the handler of a key in the HUD. */
export const personAtKeys = (): Person => ({ [SPOKE_BY]: 'key' });

/** Only for the handler of a slash command, which a model cannot type. */
export const personInChat = (): Person => ({ [SPOKE_BY]: 'slash command' });

/** The person, or a refusal that names the action. */
export function requirePerson(action: string, person: Person | null = personAtShell()): Person {
  if (person) return person;
  throw new OmhError(
    `Only a person can ${action}, and this shell belongs to an agent (OMH_AGENT=1).`,
    'Ask the user to do it from their own shell, or with /omh in the chat.',
  );
}
