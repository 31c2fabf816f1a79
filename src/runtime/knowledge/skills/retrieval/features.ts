import { hashOf } from '../../../base/text/hashes.ts';
import { meaningsOf } from './glossary.ts';
import { isFunctionWord, isKorean, stemOf, wordsOf } from './words.ts';

/** Three views of a text, each a set of hashed features. */
export interface Features {
  /** What its words mean, in either language. */
  readonly terms: ReadonlySet<number>;
  /** Words as written and in pairs, function words included: these tell a request from small talk. */
  readonly phrasing: ReadonlySet<number>;
  /** Character n-grams, which survive typos, compounds and Korean endings. */
  readonly spelling: ReadonlySet<number>;
}

export type Vector = Map<number, number>;

const SHARES: Readonly<Record<keyof Features, number>> = { terms: 1, phrasing: 0.5, spelling: 0.6 };

export const termKey = (term: string): number => hashOf('term', term);

/** The content words in English stems, with repeats. */
export function termsOf(words: readonly string[]): string[] {
  return words.flatMap((word, at) => meaningsOf(word, words[at + 1]).slice(isFunctionWord(word) ? 1 : 0));
}

export function featuresOf(text: string): Features {
  const words = wordsOf(text);
  const phrasing = new Set<number>();
  const spelling = new Set<number>();
  let previous = '';
  for (const word of words) {
    const korean = isKorean(word);
    const stem = korean ? word.slice(0, 2) : stemOf(word);
    phrasing.add(hashOf('word', word)).add(hashOf('pair', previous, stem));
    previous = stem;
    if (isFunctionWord(word)) continue;
    const padded = `<${word}>`;
    for (const size of korean ? [2, 3] : [4]) {
      for (let at = 0; at + size <= padded.length; at++) spelling.add(hashOf('gram', padded.slice(at, at + size)));
    }
  }
  return { terms: new Set(termsOf(words).map(termKey)), phrasing, spelling };
}

/** Weighs each feature by its rarity and gives each view a fixed length, so long and short texts score alike. */
export function vectorOf(features: Features, rarityOf: (key: number) => number): Vector {
  const vector: Vector = new Map();
  for (const [view, share] of Object.entries(SHARES)) {
    const keys = [...features[view as keyof Features]];
    const rarities = keys.map(rarityOf);
    const length = Math.hypot(...rarities);
    for (const [at, key] of keys.entries()) vector.set(key, (share * (rarities[at] ?? 0)) / length);
  }
  return vector;
}
