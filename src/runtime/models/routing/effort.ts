import { InputError } from '../../base/errors.ts';
import { didYouMean } from '../../base/text/words.ts';

/** Weakest first. `ultra` is Hermes's alone. */
const LADDER = ['off', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max', 'ultra'] as const;

type Rung = (typeof LADDER)[number];
export type Effort = Rung | 'auto';
/** The lowest and highest rung that a model or an agent takes. */
export type EffortRange = readonly [Rung, Rung];

export const EFFORTS: readonly Effort[] = [...LADDER, 'auto'];

/** The effort that a word names, in any letter case, or null. `none` is `off`. */
export function effortNamed(word: string): Effort | null {
  const lowered = word.trim().toLowerCase();
  return lowered === 'none' ? 'off' : (EFFORTS.find((effort) => effort === lowered) ?? null);
}

export function parseEffort(word: string): Effort {
  const effort = effortNamed(word);
  if (effort) return effort;
  throw new InputError(`"${word}" is not an effort.${didYouMean(word, EFFORTS)}`, `Use one of: ${EFFORTS.join(', ')}.`);
}

/** The nearest rung inside the range. */
export function fitEffort(effort: Effort, [lowest, highest]: EffortRange): Effort {
  if (effort === 'auto') return effort;
  if (LADDER.indexOf(effort) < LADDER.indexOf(lowest)) return lowest;
  return LADDER.indexOf(effort) > LADDER.indexOf(highest) ? highest : effort;
}

/** Agents call `off` `none`, and have no word for `auto`: with no effort they choose their own. */
export function agentWordFor(effort: Effort | null): string | null {
  if (effort === 'auto') return null;
  return effort === 'off' ? 'none' : effort;
}
