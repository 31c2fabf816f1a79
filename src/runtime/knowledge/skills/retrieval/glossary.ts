import { readFileSync } from 'node:fs';
import { packagePath } from '../../../base/paths.ts';
import { isKorean, stemOf } from './words.ts';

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
