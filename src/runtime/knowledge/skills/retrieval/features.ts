import { readFileSync } from 'node:fs';
import { packagePath } from '../../../base/paths.ts';
import { hashOf } from '../../../base/text/hashes.ts';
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

const MAX_KOREAN_ENTRY = 8;
/** What may follow a noun of one syllable. Anything else makes it the start of another word. */
const PARTICLE = /^.(?:[이가은는을를에의도만로와과]|에서|으로|이랑|들.?)?$/;

let meanings: Map<string, string[]> | undefined;

/** Each line of the file is an English word followed by its synonyms and translations. */
function glossary(): Map<string, string[]> {
  if (meanings) return meanings;
  meanings = new Map();
  for (const line of readFileSync(packagePath('data', 'skills', 'glossary.txt'), 'utf8').split('\n')) {
    if (line === '' || line.startsWith('#')) continue;
    const [head = '', ...others] = line.split(' ').map(stemOf);
    for (const word of others) meanings.set(word, [...(meanings.get(word) ?? []), head]);
  }
  return meanings;
}

/** The English stems that a word stands for, so that both languages and all synonyms meet in one vocabulary. */
export function meaningsOf(word: string, next = ''): string[] {
  if (isKorean(word)) return translate(word, isKorean(next) ? next : '');
  const stem = stemOf(word);
  const asCompound = next === '' ? undefined : glossary().get(stemOf(word + next));
  return [stem, ...(glossary().get(stem) ?? []), ...(asCompound ?? [])];
}

/** Korean joins words and endings freely and spaces them loosely, so an entry may start anywhere and run on. */
function translate(word: string, next: string): string[] {
  const known = glossary();
  const found = PARTICLE.test(word) ? [...(known.get(word.charAt(0)) ?? [])] : [];
  const text = word + next;
  for (let start = 0; start < word.length; start++) {
    // Only a word's start may run on into the next: elsewhere the join is chance.
    const limit = Math.min(start === 0 ? text.length : word.length, start + MAX_KOREAN_ENTRY);
    for (let end = limit; end > start + 1; end--) {
      const heads = known.get(text.slice(start, end));
      if (!heads) continue;
      found.push(...heads);
      start = end - 1;
      break;
    }
  }
  return found;
}
