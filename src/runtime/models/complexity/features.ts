import { sum } from '../../base/collections.ts';
import { hashOf } from '../../base/text/hashes.ts';
import { type Lexicon, type Mention, mentionsIn } from './concepts.ts';
import { type Clause, clausesOf, type Unit } from './words.ts';

export const WORDING = 'wording';
export const BASELINE = 'baseline';

/** Brevity is a hint. Beyond a dozen words, length says nothing about the work. */
const TERSE_BELOW = [4, 6, 8, 10, 13];
/** A Korean word carries its particles, so it says more than an English one. */
const KOREAN_WORD = 1.4;

export interface Feature {
  readonly key: number;
  readonly value: number;
  /** The signal that its contribution is reported under. */
  readonly signal: string;
}

export interface Reading {
  readonly clauses: readonly Clause[];
  readonly mentions: readonly Mention[];
  readonly features: readonly Feature[];
}

/** What the model sees of a request. Training and scoring both come through here. */
export function readAsk(ask: string, lexicon: Lexicon): Reading {
  const clauses = clausesOf(ask);
  const mentions = mentionsIn(clauses, lexicon);
  const features = [
    { key: hashOf('shape', BASELINE), value: 2, signal: BASELINE },
    ...conceptFeatures(mentions, clauses),
    ...shapeFeatures(ask, clauses, mentions),
    ...wordingFeatures(clauses),
  ];
  return { clauses, mentions, features };
}

/** A concept counts again in the last sentence, where a long request gets to its point, and again as a verb. */
function conceptFeatures(mentions: readonly Mention[], clauses: readonly Clause[]): Feature[] {
  const isLast = ({ clause }: Mention): boolean => clause.sentence === clauses.at(-1)?.sentence;
  return [...new Set(mentions.map(({ concept }) => concept))].flatMap((concept) => {
    const own = mentions.filter((mention) => mention.concept === concept);
    const feature = (aspect: string, value: number): Feature[] =>
      value > 0 ? [{ key: hashOf('concept', concept.name, aspect), value, signal: concept.name }] : [];
    return [
      ...feature('anywhere', Math.sqrt(Math.min(3, new Set(own.map(({ phrase }) => phrase)).size))),
      ...feature('last', own.some(isLast) ? 0.6 : 0),
      ...feature('leads', own.some(({ leads }) => leads) ? 0.6 : 0),
    ];
  });
}

function shapeFeatures(ask: string, clauses: readonly Clause[], mentions: readonly Mention[]): Feature[] {
  const starts = clauses.flatMap(({ units }) => units).filter(({ startsWord }) => startsWord);
  const words = sum(starts, ({ hangul }) => (hangul ? KOREAN_WORD : 1));
  const lastSentence = clauses.at(-1)?.sentence ?? 0;
  // A hard request can be as terse as an easy one: "writes get lost".
  const hardTopic = mentions.some(({ concept }) => concept.role === 'topic');
  const shapes: (readonly [signal: string, value: number])[] = [
    ...TERSE_BELOW.map((limit) => ['few-words', words < limit && !hardTopic ? 0.2 : 0] as const),
    ['question', ask.endsWith('?') ? 0.6 : 0],
    ['several-parts', clauses.length >= 2 ? 0.6 : 0],
    ['several-parts', clauses.filter(({ sentence }) => sentence === lastSentence).length >= 3 ? 0.6 : 0],
    ['background', lastSentence > 0 && words > 28 ? 0.6 : 0],
  ];
  return shapes.flatMap(([signal, value], index) =>
    value > 0 ? [{ key: hashOf('shape', signal, String(index)), value, signal }] : [],
  );
}

/** Words, pairs and runs of syllables. Together they have a fixed size, so that length alone adds nothing. */
function wordingFeatures(clauses: readonly Clause[]): Feature[] {
  const keys = new Set(clauses.flatMap(({ units }) => units.flatMap((unit, at) => gramsAt(unit, at, units))));
  const value = 2.3 / Math.sqrt(keys.size + 4);
  return [...keys].map((key) => ({ key, value, signal: WORDING }));
}

function gramsAt({ text, hangul, startsWord }: Unit, at: number, units: readonly Unit[]): number[] {
  const next = units[at + 1];
  const pair = hashOf(text, next?.text ?? '$');
  if (!hangul) return [hashOf(text), pair, ...(at === 0 ? [hashOf('^', text)] : []), ...prefixOf(text)];
  const third = units[at + 2];
  return [
    pair,
    ...(startsWord ? [hashOf('^', text)] : []),
    ...(next && third && !third.startsWord ? [hashOf(text, next.text, third.text)] : []),
  ];
}

/** Joins what the stemmer leaves apart, such as "migrate" and "migration". */
function prefixOf(word: string): number[] {
  return word.length > 5 ? [hashOf('prefix', word.slice(0, 5))] : [];
}
