import type { Vector } from '../../src/runtime/knowledge/skills/retrieval/features.ts';
import { type Model, softmax } from '../../src/runtime/knowledge/skills/retrieval/model.ts';
import { descend, quantise } from './descent.ts';

const RATE = 1.5;
const BIAS_RATE = 0.02;
/** What similarity to a skill's examples, and to its own text, is worth before training. */
const EXAMPLES_PRIOR = 20;
const TEXT_PRIOR = 24;
/** Keeps a skill's few favourite words from drowning the many that it saw once. */
const DAMPING = 0.4;

export interface Row {
  readonly vector: Vector;
  /** Each label's share, adding up to 1. */
  readonly target: ReadonlyMap<number, number>;
}

/** For each feature, its weight for the labels that it was seen with. */
type Weights = Map<number, Map<number, number>>;

/**
 * Retrieval first: each skill starts as the TF-IDF centroid of its examples plus that of its text.
 * Softmax regression then corrects those weights where skills are confused with one another.
 */
export function trainRanker(
  keys: Uint32Array,
  labelCount: number,
  examples: readonly Row[],
  texts: readonly Row[],
): Pick<Model, 'biases' | 'step' | 'starts' | 'postingLabels' | 'postingWeights'> {
  const prior: Weights = new Map([...keys].map((key) => [key, new Map()]));
  addCentroids(prior, examples, EXAMPLES_PRIOR);
  addCentroids(prior, texts, TEXT_PRIOR);
  const postingsOf = (weights = new Map<number, number>()) => ({
    labels: Uint8Array.from(weights.keys()),
    weights: Float64Array.from(weights.values()),
  });
  const features = new Map([...prior].map(([key, weights]) => [key, postingsOf(weights)]));
  const rows = examples.map(({ vector, target }) => ({
    target,
    entries: [...vector].map(([key, value]) => ({ feature: features.get(key) ?? postingsOf(), value })),
  }));

  const biases = new Array<number>(labelCount).fill(0);
  descend(rows, (entries, target, pace) => {
    const logits = [...biases];
    for (const { feature, value } of entries) {
      for (let at = 0; at < feature.labels.length; at++) {
        const label = feature.labels[at] ?? 0;
        logits[label] = (logits[label] ?? 0) + value * (feature.weights[at] ?? 0);
      }
    }
    const errors = softmax(logits).map((odds, label) => pace * ((target.get(label) ?? 0) - odds));
    for (const { feature, value } of entries) {
      for (let at = 0; at < feature.labels.length; at++) {
        feature.weights[at] = (feature.weights[at] ?? 0) + RATE * value * (errors[feature.labels[at] ?? 0] ?? 0);
      }
    }
    for (const [label, error] of errors.entries()) biases[label] = (biases[label] ?? 0) + BIAS_RATE * error;
  });

  const postings = [...features.values()];
  const starts = new Uint32Array(postings.length + 1);
  for (const [at, { labels }] of postings.entries()) starts[at + 1] = (starts[at] ?? 0) + labels.length;
  const { bytes, step } = quantise(postings.flatMap(({ weights }) => [...weights]));
  return {
    biases: biases.map((bias) => Number(bias.toFixed(3))),
    step,
    starts,
    postingLabels: Uint8Array.from(postings.flatMap(({ labels }) => [...labels])),
    postingWeights: bytes,
  };
}

function addCentroids(weights: Weights, rows: readonly Row[], length: number): void {
  const sums = new Map<number, Vector>();
  for (const { vector, target } of rows) {
    for (const [label, share] of target) {
      const sum = sums.get(label) ?? new Map();
      sums.set(label, sum);
      for (const [key, value] of vector) sum.set(key, (sum.get(key) ?? 0) + share * value);
    }
  }
  for (const [label, sum] of sums) {
    const damped = [...sum].map(([key, value]) => [key, value ** DAMPING] as const);
    const norm = Math.sqrt(damped.reduce((total, [, value]) => total + value ** 2, 0));
    for (const [key, value] of damped) {
      const ofKey = weights.get(key);
      ofKey?.set(label, (ofKey.get(label) ?? 0) + (length * value) / norm);
    }
  }
}
