import { readFileSync } from 'node:fs';
import { OmhError } from '../../../base/errors.ts';
import { packagePath } from '../../../base/paths.ts';
import { dotsWithRows } from '../../embeddings/byte-vectors.ts';

const FORMAT_VERSION = 1;
/** For each label: one direction that tells it from the others, then the centres of the kinds of request that it gets. */
export const ROWS_PER_LABEL = 17;
/** The share of a label's logit that its nearest kinds of request decide. */
const NEAREST_SHARE = 0.6;

/** A classifier over a request's embedding. `scripts/train-skill-router.ts` makes it, for the labels of the `Model`. */
export interface Prototypes {
  /** Names the examples that it was trained on. */
  readonly digest: string;
  /** What one step of a weight is worth. */
  readonly step: number;
  readonly biases: readonly number[];
  readonly weights: Int8Array;
  /** Logistic regression on whether any skill is needed. */
  readonly gateWeights: readonly number[];
  readonly gateBias: number;
}

export const prototypesPath = (): string => packagePath('data', 'skills', 'prototypes.bin');

/** Logits: that a skill is needed, and for each label. */
export function classifyMeaning(prototypes: Prototypes, meaning: Float32Array): { need: number; logits: number[] } {
  const { weights, step, biases, gateWeights, gateBias } = prototypes;
  const dots = dotsWithRows(meaning, weights, step);
  const logitOf = (row: number): number => (dots[row] ?? 0) + (biases[row] ?? 0);
  const logits: number[] = [];
  for (let first = 0; first < dots.length; first += ROWS_PER_LABEL) {
    let nearness = 0;
    for (let row = first + 1; row < first + ROWS_PER_LABEL; row++) nearness += Math.exp(logitOf(row));
    logits.push((1 - NEAREST_SHARE) * logitOf(first) + NEAREST_SHARE * Math.log(nearness));
  }
  return { need: gateWeights.reduce((sum, weight, at) => sum + weight * (meaning[at] ?? 0), gateBias), logits };
}

/** One line of JSON, then the weights. */
export function encodePrototypes({ weights, ...rest }: Prototypes): Buffer {
  return Buffer.concat([
    Buffer.from(`${JSON.stringify({ version: FORMAT_VERSION, ...rest })}\n`),
    Buffer.from(weights),
  ]);
}

let shipped: Prototypes | undefined;

export function shippedPrototypes(): Prototypes {
  if (shipped) return shipped;
  const bytes = readFileSync(prototypesPath());
  const start = bytes.indexOf(10) + 1;
  const { version, ...rest } = JSON.parse(bytes.toString('utf8', 0, start));
  if (version !== FORMAT_VERSION) {
    throw new OmhError(`${prototypesPath()} is from another release.`, 'Install omh again.');
  }
  shipped = { ...rest, weights: new Int8Array(bytes.buffer, bytes.byteOffset + start, bytes.length - start) };
  return shipped as Prototypes;
}
