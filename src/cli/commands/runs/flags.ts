import { InputError } from '../../../runtime/base/errors.ts';
import { readUserStdin, readUserText } from '../../../runtime/base/files/user-text.ts';
import type { Limits } from '../../../runtime/engine/state/events.ts';

export type CapFlags = Record<'usd' | 'minutes' | 'turns' | 'parallel' | 'repairs' | 'timeout', string>;
export type GoalFlags = Record<'goal' | 'goalFile', string>;
export type RouteFlags = Record<'category' | 'model' | 'effort', string>;

const RULES = {
  usd: ['an amount of 0 or more', (value: number) => value >= 0],
  minutes: ['a number above 0', (value: number) => value > 0],
  timeout: ['a number above 0', (value: number) => value > 0],
  turns: ['a whole number above 0', (value: number) => Number.isInteger(value) && value > 0],
  parallel: ['a whole number above 0', (value: number) => Number.isInteger(value) && value > 0],
  repairs: ['a whole number', (value: number) => Number.isInteger(value) && value >= 0],
} as const;

/** The limits that were given as flags, and no others. */
export function limitsFrom(flags: Partial<CapFlags>): Partial<Limits> {
  const given = Object.entries(RULES).flatMap(([name, [wanted, fits]]) => {
    const text = flags[name as keyof CapFlags];
    if (text === undefined) return [];
    const value = text.trim() ? Number(text) : Number.NaN;
    if (!Number.isFinite(value) || !fits(value)) throw new InputError(`--${name} is "${text}".`, `Give it ${wanted}.`);
    return [name === 'timeout' ? ['minutes', value / 60] : [name, value]];
  });
  return Object.fromEntries(given);
}

export function goalFrom({ goal, goalFile }: Partial<GoalFlags>): string | undefined {
  if (goalFile === undefined) return goal;
  if (goal !== undefined) throw new InputError('Both --goal and --goal-file were given.', 'Keep one of them.');
  const text = goalFile === '-' ? readUserStdin() : readUserText(goalFile);
  if (text === null) throw new InputError(`There is no file at ${goalFile}.`, 'Check the path of --goal-file.');
  return text.trim();
}
