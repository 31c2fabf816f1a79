import { isEnding, soundOf, withoutFinal } from './korean.ts';
import { type Concept, conceptsBySound, lexicon } from './lexicon.ts';
import { type Word, wordOf, wordsOf } from './words.ts';

/** One thing that a text mentions, and the ways by which it can be recognised. */
export interface Sense {
  /** A pair of letters from inside a word starts with `~`. */
  readonly stem: string;
  readonly concepts: readonly Concept[];
  /** How it is spoken, where it may be a name that the other script borrows. */
  readonly sound?: string;
  /** How much of a query's word it stands for. */
  readonly weight: number;
}

const MAX_PHRASE_WORDS = 4;
const MAX_KOREAN_PHRASE = 9;
const PART_OF_PHRASE = 0.35;
const MIN_SOUNDS = 3;
const PARTS = /\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\d+/gu;

/** Things that are known by their form, each with its concept's name. */
const SHAPES: readonly (readonly [RegExp, string])[] = [
  [/\b\d\d?:\d\d\b|\b\d\d? ?[ap]m\b|\d시(?!간)/i, 'when'],
  [/\d ?(?:ms|s|m|h|d)\b|\d ?[초분일주년](?![가-힣]{3})/, 'duration'],
  [/\d/, 'how many'],
  [/\w:\d{4,5}\b/, 'port'],
  [/:\/\/|\w\.(?:com|io|net|org|dev|internal|local)\b/, 'url'],
  [/(?:^|[\s`(])[.~]?\/?[\w.-]{1,60}\/|\w\.(?:[jt]sx?|py|go|rs|md|json|ya?ml|toml|sh|sql)\b/, 'path'],
  [/\w@\w{1,60}\.\w/, 'email'],
  [/(?:^|\s)#[a-z가-힣]/, 'channel'],
  [/(?:^|\s)@\w|[가-힣] ?님/, 'who'],
  [/\bv\d|\d\.\d/, 'version'],
  [/\b[A-Z]{2,30}_[A-Z]/, 'environment variable'],
  [/`\w{1,20} |\b(?:make|npm|pnpm|yarn|just) [a-z]{2,20}[:-]|\b(?:npm|pnpm|yarn|cargo|uv) run\b|\s--[a-z]/, 'command'],
  [/[$€₩£]\d|\d ?(?:만 ?)?원/, 'cost'],
];

const meanings = (key: string): readonly Concept[] => lexicon().concepts.get(key) ?? [];
const ofWord = new WeakMap<Word, readonly Sense[]>();

export function sensesOf(text: string): Sense[] {
  const words = wordsOf(text);
  const senses: Sense[] = [];
  let phraseEnd = 0;
  for (const [index, word] of words.entries()) {
    const phrase = phraseAt(words, index);
    if (phrase) {
      senses.push({ stem: phrase.key, concepts: meanings(phrase.key), weight: 1 });
      phraseEnd = Math.max(phraseEnd, index + phrase.length);
    }
    const own = ofWord.get(word) ?? read(word);
    ofWord.set(word, own);
    for (const sense of own)
      senses.push(index < phraseEnd ? { ...sense, weight: sense.weight * PART_OF_PHRASE } : sense);
  }
  return senses;
}

/** What a record shows without naming it: a time, a path, a port. */
export function shapesOf(text: string): string[] {
  return SHAPES.filter(([shape]) => shape.test(text)).map(([, name]) => name);
}

/** The longest phrase of several words that starts at this one. Any two words may be one that is written apart. */
function phraseAt(words: readonly Word[], start: number): { key: string; length: number } | null {
  const { concepts, openings, stopWords } = lexicon();
  const [first, ...rest] = words.slice(start, start + MAX_PHRASE_WORDS);
  if (!first) return null;
  const opens = openings.has(first.stem);
  const heads = first.script === 'hangul' ? [first.text, first.stem] : [first.stem];
  if (!opens && stopWords.has(first.text)) return null;
  let found = null;
  let middle = '';
  for (const [offset, { text, stem, script }] of rest.slice(0, opens ? undefined : 1).entries()) {
    // A last "e" is lost from "timezone" and kept in "zone".
    const endings = script === 'hangul' ? prefixesOf(text) : [stem, stem.replace(/e$/, '')];
    for (const ending of endings) {
      const key = heads.map((head) => head + middle + ending).find((each) => concepts.has(each));
      if (key && (ending.length > 1 || script !== 'hangul' || isEnding(text.slice(1)))) {
        found = { key, length: offset + 2 };
        break;
      }
    }
    middle += script === 'hangul' ? text : stem;
  }
  return found;
}

/** Longest first, each also as the stem of a verb. */
function prefixesOf(text: string): string[] {
  const longest = Math.min(text.length, MAX_KOREAN_PHRASE);
  return Array.from({ length: longest }, (_, cut) => text.slice(0, longest - cut)).flatMap((prefix) =>
    prefix.length > 1 ? [prefix, withoutFinal(prefix)] : [prefix],
  );
}

function read(word: Word): readonly Sense[] {
  const { raw, text, stem, script } = word;
  if (script === 'hangul') return readKorean(word);
  if (script === 'unspaced') return text.length === 1 ? [{ stem, concepts: [], weight: 1 }] : pairsOf(text, 0.7);
  const concepts = meanings(stem);
  if (lexicon().stopWords.has(text)) return [];
  const whole = { stem, concepts, weight: 1, ...spoken(text, 'en') };
  const parts = concepts.length === 0 && script === 'spaced' ? (raw.match(PARTS) ?? []) : [];
  if (parts.length > 1) return [whole, ...parts.flatMap((part) => read(wordOf(part)))];
  const root = concepts.length === 0 && /^(?:re|un|pre|auto|non|sub|multi|mis)([a-z]{3,})$/.exec(text)?.[1];
  return root && meanings(wordOf(root).stem).length > 0 ? [whole, ...read(wordOf(root))] : [whole];
}

/** Korean joins nouns and hangs endings on them, so the known words are looked for inside. */
function readKorean({ text, stem }: Word): Sense[] {
  const { stopWords, concepts } = lexicon();
  if (stopWords.has(text)) return [];
  const senses: Sense[] = [];
  let covered = 0;
  for (let at = 0; at < text.length && (covered === 0 || !isEnding(text.slice(at))); ) {
    const rest = text.slice(at);
    const standsAlone = (key: string): boolean => key.length > 1 || (at === covered && isEnding(rest.slice(1)));
    const key = prefixesOf(rest).find((each) => concepts.has(each) && standsAlone(each));
    if (key) senses.push({ stem: key, concepts: meanings(key), weight: 1, ...spoken(key, 'ko') });
    covered += key?.length ?? 0;
    at += key?.length ?? 1;
  }
  if (covered >= stem.length) return [...senses, ...pairsOf(stem, 0.1)];
  if (covered === 0 && (isEnding(text) || stopWords.has(stem))) return [];
  const borrowed =
    covered === 0 && stem.length > 2 && soundOf(stem).length > MIN_SOUNDS ? conceptsBySound(soundOf(stem)) : [];
  const whole = { stem, concepts: borrowed, weight: covered > 0 ? 0.4 : 0.8, ...spoken(stem, 'ko') };
  return [...senses, whole, ...pairsOf(stem, 0.5 / stem.length)];
}

function pairsOf(text: string, weight: number): Sense[] {
  return [...text.slice(1)].map((_, at) => ({ stem: `~${text.slice(at, at + 2)}`, concepts: [], weight }));
}

function spoken(word: string, language: 'en' | 'ko'): Pick<Sense, 'sound'> {
  const sound = /^[a-z가-힣]+$/.test(word) ? soundOf(word) : '';
  return sound.length >= MIN_SOUNDS ? { sound: `${language}:${sound}` } : {};
}
