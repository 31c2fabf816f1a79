import { InputError } from '../../base/errors.ts';
import { plainLine } from '../../base/text/plain-text.ts';
import { didYouMean } from '../../base/text/words.ts';
import type { Arguments, Reflex } from '../format/reflex.ts';
import type { Value } from '../format/template.ts';

/** The values that a reflex starts with. Throws if one is missing or is not an input. */
export function bindInputs({ name, inputs }: Reflex, given: Arguments): Map<string, Value> {
  const names = Object.keys(inputs);
  const fix = names.length > 0 ? `Give them as NAME=VALUE: ${names.join(', ')}.` : 'It takes none.';
  const stray = Object.keys(given).find((each) => !names.includes(each));
  if (stray !== undefined)
    throw new InputError(`${name} has no input "${plainLine(stray)}".${didYouMean(stray, names)}`, fix);
  return new Map(
    names.map((each) => {
      const value = Object.hasOwn(given, each) ? given[each] : inputs[each];
      if (value === null || value === undefined) throw new InputError(`${name} needs the input "${each}".`, fix);
      return [each, { text: String(value) }];
    }),
  );
}
