import { bareName } from '../../base/text/model-ids.ts';
import type { EffortRange } from './effort.ts';
import { shipped } from './shipped.ts';

export function familyOf(model: string): string | null {
  const name = bareName(model);
  if (name.includes('gpt-image')) return null;
  const starts = (prefix: string): boolean => name.startsWith(prefix) && !/^[a-z]/.test(name.slice(prefix.length));
  return Object.entries(shipped('models').families).find(([, { names }]) => names.some(starts))?.[0] ?? null;
}

/** The efforts that a model takes, where that is known. */
export function effortRangeOf(model: string): EffortRange | null {
  const name = bareName(model).replace(/^openai-/, '');
  return Object.entries(shipped('models').efforts).find(([id]) => `${name}-`.startsWith(`${id}-`))?.[1] ?? null;
}
