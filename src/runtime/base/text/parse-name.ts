import { InputError } from '../errors.ts';
import { didYouMean } from './suggest.ts';

/** One of `names`, in any letter case. */
export function parseName<Name extends string>(word: string, names: readonly Name[], what: string): Name {
  const name = names.find((each) => each === word.trim().toLowerCase());
  if (name) return name;
  throw new InputError(`"${word}" is not ${what}.${didYouMean(word, names)}`, `Use one of: ${names.join(', ')}.`);
}
