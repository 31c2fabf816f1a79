import { InputError } from '../../base/errors.ts';
import { OWNER_FACTS, OWNERS, type Owner, parseOwner } from '../../models/owners.ts';
import { type RunDefinition, singleLaneRun } from '../definitions/definition.ts';

const NAMES = OWNERS.map((owner) => OWNER_FACTS[owner].spelling.source).join('|');
const LEADING_OWNER = new RegExp(`^\\s*(?:--owner[\\s=]+)?(${NAMES})[:,]?(?:\\s+|$)`, 'i');

/** `codex: fix the parser` as its owner and the rest. The owner is null unless the text starts with one. */
export function splitOwner(text: string): { owner: Owner | null; rest: string } {
  const [named = '', word] = LEADING_OWNER.exec(text) ?? [];
  return { owner: word ? parseOwner(word) : null, rest: text.slice(named.length).trim() };
}

/** One lane that may write anywhere, for the owner with which the text starts. */
export function maestroRun(text: string): RunDefinition {
  const { owner, rest } = splitOwner(text);
  if (owner) return singleLaneRun('ulw-maestro', rest, { owner, writes: ['**'] });
  throw new InputError(
    'No owner was named, and omh does not choose one for you.',
    `Start the text with one of: ${OWNERS.join(', ')}. \`omh coding owner-fit TEXT\` compares them.`,
  );
}
