import { readFileSync } from 'node:fs';
import { OmhError } from '../../base/errors.ts';
import { packagePath } from '../../base/paths.ts';
import { positionOf } from '../../base/text/hashes.ts';
import type { Concept, Feature, Lexicon } from './features.ts';
import { KINDS } from './labels.ts';

/** The yes-or-no questions that the model answers, each with its own weight for every feature. */
export const QUESTIONS = ['above-light', 'deep', ...KINDS] as const;
export type Question = (typeof QUESTIONS)[number];

/** Weights are stored as whole multiples of this, in log-odds. */
export const WEIGHT_STEP = 1 / 16;

export interface Model {
  readonly lexicon: Lexicon;
  /** The features' keys, sorted. */
  readonly keys: Uint32Array;
  /** A row for each key, a column for each question. */
  readonly weights: Int8Array;
}

interface Header {
  readonly concepts: readonly Concept[];
  readonly phrases: number;
  readonly keys: number;
}

export function modelPath(): string {
  return packagePath('data', 'complexity.bin');
}

let shipped: Model | undefined;

export function shippedModel(): Model {
  try {
    shipped ??= decodeModel(readFileSync(modelPath()));
    return shipped;
  } catch {
    throw new OmhError(`${modelPath()} is missing or damaged.`, 'Install omh again.');
  }
}

/** A feature that the model has met, with its weight for each question. */
export interface KnownFeature extends Feature {
  readonly weights: Int8Array;
}

export function knownFeatures({ keys, weights }: Model, features: readonly Feature[]): KnownFeature[] {
  return features.flatMap(({ key, value, signal }) => {
    const start = positionOf(keys, key) * QUESTIONS.length;
    return start < 0 ? [] : { key, value, signal, weights: weights.subarray(start, start + QUESTIONS.length) };
  });
}

/** What a feature adds to the log-odds of a yes. */
export function contribution({ weights, value }: KnownFeature, question: Question): number {
  return (weights[QUESTIONS.indexOf(question)] ?? 0) * WEIGHT_STEP * value;
}

/** A line of JSON, then the arrays as they lie in memory, so that loading parses next to nothing. */
export function encodeModel({ lexicon, keys, weights }: Model): Buffer {
  const header: Header = { concepts: lexicon.concepts, phrases: lexicon.phrases.length, keys: keys.length };
  const arrays = [lexicon.phrases, lexicon.phraseConcepts, keys, weights];
  return Buffer.concat([
    Buffer.from(`${JSON.stringify(header)}\n`),
    ...arrays.map(({ buffer }) => Buffer.from(buffer)),
  ]);
}

export function decodeModel(file: Buffer): Model {
  let offset = file.indexOf('\n') + 1;
  const header: Header = JSON.parse(file.toString('utf8', 0, offset));
  const take = (bytes: number): ArrayBuffer => {
    if (offset + bytes > file.length) throw new RangeError('The model is cut short.');
    offset += bytes;
    return new Uint8Array(file.subarray(offset - bytes, offset)).buffer;
  };
  return {
    lexicon: {
      concepts: header.concepts,
      phrases: new Uint32Array(take(header.phrases * 4)),
      phraseConcepts: new Uint8Array(take(header.phrases)),
    },
    keys: new Uint32Array(take(header.keys * 4)),
    weights: new Int8Array(take(header.keys * QUESTIONS.length)),
  };
}
