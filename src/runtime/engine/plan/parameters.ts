import { InputError } from '../../base/errors.ts';
import { didYouMean } from '../../base/text/words.ts';
import type { Values } from '../graph/placeholders.ts';

/** Each parameter's default, or null for one that must be given. */
export type Declared = Readonly<Record<string, string | null>>;

const ASSIGNMENT = /^\s*([a-z]\w*)=(?:"([^"]*)"|'([^']*)'|(\S*))(?=\s|$)/i;

/**
 * The values for what the user typed: `name=value` pairs first, and then text for the first parameter that they did
 * not name, a required one before any other.
 */
export function bindParameters(declared: Declared, typed: string): Values {
  const names = Object.keys(declared);
  const usage = `Give them as: ${names.map((name) => (declared[name] === null ? `${name}=…` : `[${name}=…]`)).join(' ')}`;
  const given = new Map<string, string>();
  let rest = names.length > 0 ? typed : '';
  for (let match = ASSIGNMENT.exec(rest); match; match = ASSIGNMENT.exec(rest)) {
    const [whole, name = '', double, single, bare = ''] = match;
    if (!names.includes(name))
      throw new InputError(`There is no parameter "${name}".${didYouMean(name, names)}`, usage);
    given.set(name, double ?? single ?? bare);
    rest = rest.slice(whole.length);
  }
  if (rest.trim()) {
    const open = names.filter((name) => !given.has(name));
    const taker = open.find((name) => declared[name] === null) ?? open[0];
    if (!taker) throw new InputError(`No parameter is left for "${rest.trim().slice(0, 100)}".`, usage);
    given.set(taker, rest.trim());
  }
  return new Map(
    names.map((name) => {
      const value = given.get(name) ?? declared[name];
      if (typeof value !== 'string') throw new InputError(`The parameter "${name}" has no value.`, usage);
      return [name, value];
    }),
  );
}
