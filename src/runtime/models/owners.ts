import { InputError } from '../base/errors.ts';
import { plainLine } from '../base/text/plain-text.ts';
import { didYouMean } from '../base/text/words.ts';
import type { ToolRole } from '../hermes/tools.ts';
import type { EffortRange } from './routing/effort.ts';

/** `api` is paid by the token. */
export type Billing = 'subscription' | 'api';

/** What omh knows of an owner without loading its adapter, which holds its program, variables, billing and screen. */
interface OwnerFacts {
  readonly title: string;
  /** The ways in which people write its name. */
  readonly spelling: RegExp;
  /** Stands before the model in the HUD. */
  readonly tag: string;
  readonly efforts: EffortRange;
  /** Its own folder in a project or a home, which holds its settings. */
  readonly folder: string;
  /** Its tools as Hermes's, which are the ones that rules name. */
  readonly tools: Readonly<Record<string, readonly ToolRole[]>>;
}

const TABLE = {
  hermes: { title: 'Hermes', spelling: /hermes/, tag: '', efforts: ['off', 'ultra'], folder: '.hermes', tools: {} },
  'claude-code': {
    title: 'Claude Code',
    spelling: /claude(?:[ _-]?code)?/,
    tag: 'claude/maestro ',
    efforts: ['low', 'max'],
    folder: '.claude',
    tools: {
      Write: ['write'],
      Edit: ['patch'],
      NotebookEdit: ['patch'],
      Read: ['read'],
      Grep: ['search'],
      Glob: ['search'],
      WebSearch: ['webSearch'],
      WebFetch: ['webFetch'],
    },
  },
  codex: {
    title: 'Codex',
    spelling: /codex/,
    tag: 'codex/maestro ',
    efforts: ['off', 'max'],
    folder: '.codex',
    tools: { apply_patch: ['patch', 'write'] },
  },
} satisfies Record<string, OwnerFacts>;

export type Owner = keyof typeof TABLE;

export const OWNER_FACTS: Readonly<Record<Owner, OwnerFacts>> = TABLE;
export const OWNERS = Object.keys(TABLE) as readonly Owner[];
/** Other makers' programs, to which Maestro hands work. */
export const MAESTRO_OWNERS = OWNERS.filter((owner) => owner !== 'hermes');

export function byOwner<Value>(valueFor: (owner: Owner) => Value): Readonly<Record<Owner, Value>> {
  return Object.fromEntries(OWNERS.map((owner) => [owner, valueFor(owner)])) as Record<Owner, Value>;
}

export const OWNER_TITLES = byOwner((owner) => TABLE[owner].title);

/** The owner that a person means by this word. */
export function parseOwner(word: string): Owner {
  const name = word.trim().toLowerCase();
  const owner = OWNERS.find((each) => TABLE[each].spelling.exec(name)?.[0] === name);
  if (owner) return owner;
  const problem = name ? `"${plainLine(word)}" is not an owner.${didYouMean(name, OWNERS)}` : 'No owner was named.';
  throw new InputError(problem, `The owner is one of: ${OWNERS.join(', ')}.`);
}

export function describeBilling(billing: Billing | null): string {
  return billing === 'api' ? 'api, paid by the token' : (billing ?? 'unknown');
}
