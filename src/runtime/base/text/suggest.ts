import { closest, distance } from 'fastest-levenshtein';

/** ` Did you mean "x"?` when one of `known` is close to `word`, otherwise nothing. */
export function didYouMean(word: string, known: readonly string[]): string {
  if (known.length === 0) return '';
  const lowered = word.slice(0, 100).toLowerCase();
  const match = closest(lowered, known);
  return distance(lowered, match.toLowerCase()) <= Math.max(2, match.length / 3) ? ` Did you mean "${match}"?` : '';
}
