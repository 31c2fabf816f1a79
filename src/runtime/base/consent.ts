import { OmhError } from './errors.ts';

export const isAgent = (): boolean => process.env.OMH_AGENT === '1';

/** Refuses consent that comes from an agent's shell. That stops an eager model, not an attacker. */
export function requirePerson(action: string): void {
  if (!isAgent()) return;
  throw new OmhError(
    `Only a person can ${action}, and this shell belongs to an agent (OMH_AGENT=1).`,
    'Ask the user to do it from their own shell, or with /omh in the chat.',
  );
}
