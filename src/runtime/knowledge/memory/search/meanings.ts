import { isReadable, meaningOf } from '../../embeddings/embedder.ts';
import { MeaningIndex } from '../../embeddings/meaning-index.ts';
import type { Closeness } from './search-index.ts';
import { sensesOf } from './senses.ts';

/**
 * A cosine counts from `chance` up, and each unit of it for `worth` rare words. A record that shares no word with the
 * query needs `alone`. A gloss is a bag of words, and any two of those are somewhat alike.
 */
const DIRECT = { chance: 0.1, worth: 4, alone: 0.2 };
const GLOSSED = { chance: 0.2, worth: 3, alone: 0.45 };
/** Under this cosine the model speaks against a record, though by no more than `MAX_DOUBT` words. */
const NEUTRAL = 0.2;
const MAX_DOUBT = 0.3;
const MAX_GLOSSED = 1000;

interface ModelInput {
  /** What the model is given. Empty if it could make nothing of the text. */
  readonly english: string;
  readonly isGloss: boolean;
}

const readings = new WeakMap<object, ModelInput>();

/** Korean is read as the English names of its words in the thesaurus. */
function readingOf(text: string): ModelInput {
  if (isReadable(text)) return { english: text, isGloss: false };
  const start = text.slice(0, MAX_GLOSSED).normalize('NFC');
  if (!/[가-힣]/.test(start)) return { english: '', isGloss: true };
  const names = sensesOf(start.replace(/[a-z]+/gi, ' ')).flatMap(({ concepts }) => concepts.slice(0, 2));
  const words = [...names.map(({ name }) => name), ...(start.match(/[a-z][a-z\d]+/gi) ?? [])];
  return { english: [...new Set(words)].join(' '), isGloss: true };
}

/** What the embedding model adds to the search of some records. */
export class RecordMeanings {
  readonly index: MeaningIndex;
  private readonly readings: readonly ModelInput[];

  constructor(cacheName: string, records: readonly { readonly text: string }[]) {
    this.readings = records.map((record) => {
      const reading = readings.get(record) ?? readingOf(record.text);
      readings.set(record, reading);
      return reading;
    });
    this.index = new MeaningIndex(
      cacheName,
      this.readings.map(({ english }) => english),
    );
  }

  closenessTo(query: string): Closeness | undefined {
    const asked = readingOf(query);
    const meaning = meaningOf(asked.english);
    if (!meaning) return undefined;
    const cosines = this.index.similarities(meaning);
    const isGlossed = (position: number): boolean => asked.isGloss || this.readings[position]?.isGloss === true;
    return {
      bonus(position, sharesWords) {
        const cosine = cosines[position] || 0;
        const { chance, worth, alone } = isGlossed(position) ? GLOSSED : DIRECT;
        return cosine > (sharesWords ? chance : alone) ? worth * (cosine - chance) : 0;
      },
      evidence(position) {
        const cosine = cosines[position] ?? Number.NaN;
        if (Number.isNaN(cosine) || isGlossed(position)) return 0;
        return Math.max(-MAX_DOUBT, DIRECT.worth * (cosine - NEUTRAL));
      },
    };
  }
}
