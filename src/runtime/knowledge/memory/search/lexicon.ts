import { readFileSync } from 'node:fs';
import { packagePath } from '../../../base/paths.ts';
import { soundOf } from './korean.ts';
import { wordOf, wordsOf } from './words.ts';

/** One meaning: a line of the thesaurus, named by its first phrase. */
export interface Concept {
  readonly name: string;
  /** What it is a kind or a part of. */
  readonly broader: readonly string[];
  /** What those in turn are a kind or a part of. */
  readonly remote: readonly string[];
  /** It tells little of what a query is about. */
  readonly vague: boolean;
}

export interface Lexicon {
  /** The first words of the phrases that have several. */
  readonly openings: ReadonlySet<string>;
  /** By `phraseKey`. A phrase may have several meanings. */
  readonly concepts: ReadonlyMap<string, readonly Concept[]>;
  /** Words that say nothing of a text's subject. */
  readonly stopWords: ReadonlySet<string>;
}

/** The lines of a file in data/memory, without comments. */
export function dataLines(name: string): string[] {
  return readFileSync(packagePath('data', 'memory', name), 'utf8')
    .split('\n')
    .filter((line) => line !== '' && !line.startsWith('#'));
}

/** Spacing is left out, since people write both "roll back" and "rollback", "환경 변수" and "환경변수". */
export function phraseKey(phrase: string): string {
  if (/^[가-힣 ]+$/.test(phrase)) return phrase.replaceAll(' ', '');
  return (/^[a-z ]+$/.test(phrase) ? phrase.split(' ').map(wordOf) : wordsOf(phrase)).map(({ stem }) => stem).join('');
}

let loaded: Lexicon | undefined;

export function lexicon(): Lexicon {
  loaded ??= load();
  return loaded;
}

function load(): Lexicon {
  const lines = dataLines('thesaurus.txt').map((line) => {
    const [phrases = [], parents = []] = line
      .replace(/^~/, '')
      .split(' > ')
      .map((part) => part.split(', '));
    return { name: phrases[0] ?? '', phrases, parents, vague: line.startsWith('~') };
  });
  const parentsOf = new Map(lines.map(({ name, parents }) => [name, parents]));
  const concepts = new Map<string, Concept[]>();
  for (const { name, phrases, parents, vague } of lines) {
    const remote = parents.flatMap((parent) => parentsOf.get(parent) ?? []).filter((each) => each !== name);
    const concept = { name, broader: parents, remote, vague };
    for (const key of new Set(phrases.map(phraseKey))) concepts.set(key, [...(concepts.get(key) ?? []), concept]);
  }
  const openings = new Set(
    lines.flatMap(({ phrases }) =>
      phrases.flatMap((phrase) => (phrase.includes(' ') ? (wordsOf(phrase)[0]?.stem ?? []) : [])),
    ),
  );
  return { concepts, openings, stopWords: new Set(dataLines('stop-words.txt').flatMap((line) => line.split(' '))) };
}

let bySound: Map<string, Concept[]> | undefined;

/** The meanings of the English words that are spoken so, for a word that Korean has borrowed. */
export function conceptsBySound(sound: string): readonly Concept[] {
  if (!bySound) {
    bySound = new Map();
    for (const word of new Set(
      dataLines('thesaurus.txt')
        .join(', ')
        .match(/(?<=, ~?)[a-z]{5,}(?=,| >)/g),
    )) {
      const key = soundOf(word);
      bySound.set(key, [...new Set([...(bySound.get(key) ?? []), ...(lexicon().concepts.get(phraseKey(word)) ?? [])])]);
    }
  }
  return bySound.get(sound) ?? [];
}
