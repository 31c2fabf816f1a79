import { createHash } from 'node:crypto';
import { meaningOf } from '../../src/runtime/knowledge/embeddings/embedder.ts';
import { DIMENSIONS } from '../../src/runtime/knowledge/embeddings/model-files.ts';
import { sigmoid } from '../../src/runtime/knowledge/skills/retrieval/model.ts';
import { type Prototypes, ROWS_PER_LABEL } from '../../src/runtime/knowledge/skills/retrieval/prototypes.ts';
import type { SkillText } from '../../src/runtime/knowledge/skills/retrieval/text-match.ts';
import type { Example } from './examples.ts';
import { targetOf } from './train.ts';
import { addTo, centresOf, type Dense, dot, meanOf, minus, scaled, solve, unit, zeros } from './vectors.ts';

/** Turns a cosine into a logit. */
const SHARPNESS = 20;
const DESCRIPTION_SHARE = 0.3;
/** How far the directions in which one skill's requests differ among themselves are discounted. */
const WHITENING = 0.7;
const GATE = { rounds: 300, rate: 8, momentum: 0.9, decay: 0.5, noSkillWeight: 3 };
/** The bias of a row that a label with few examples does not use. */
const UNUSED = -99;

interface Row {
  readonly meaning: Dense;
  readonly target: ReadonlyMap<number, number>;
}

const meanings = new Map<string, Dense | null>();

/** Each fold of a cross-validation asks again. */
export function rememberedMeaningOf(text: string): Dense | null {
  if (!meanings.has(text)) meanings.set(text, meaningOf(text));
  return meanings.get(text) ?? null;
}

export const textDigestOf = (examples: readonly Example[]): string =>
  createHash('sha256').update(JSON.stringify(examples)).digest('hex').slice(0, 16);

/** Learns from the English examples. The same ones always give the same classifier. */
export function trainPrototypes(
  examples: readonly Example[],
  skills: readonly SkillText[],
  labels: readonly string[],
): Prototypes {
  const rows = examples.flatMap((example): Row[] => {
    const meaning = rememberedMeaningOf(example.text);
    return meaning ? [{ meaning, target: targetOf(example, labels) }] : [];
  });
  const needing = rows.filter(({ target }) => target.size > 0);
  const origin = meanOf(needing.map(({ meaning }) => meaning));
  const shareIn = (label: number, { target }: Row): number => target.get(label) ?? 0;
  const means = labels.map((_, label) => {
    const own = needing.filter((row) => shareIn(label, row) > 0);
    return meanOf(
      own.map(({ meaning }) => meaning),
      own.map((row) => shareIn(label, row)),
    );
  });
  const spread = spreadOf(needing, means);
  const descriptions = labels.map(
    (label) => rememberedMeaningOf(skills.find(({ name }) => name === label)?.description ?? '') ?? origin,
  );
  const usualDescription = meanOf(descriptions);

  const directions = means.flatMap((mean, label) => {
    const description = descriptions[label] ?? origin;
    const towards = addTo(unit(minus(mean, origin)), unit(minus(description, usualDescription)), DESCRIPTION_SHARE);
    const discriminant = solve(spread, towards);
    const own = [...needing.filter((row) => shareIn(label, row) > 0.5).map(({ meaning }) => meaning), description];
    const centres = centresOf(
      own.map((meaning) => unit(minus(meaning, origin))),
      ROWS_PER_LABEL - 1,
    );
    const all = [scaled(discriminant, dot(discriminant, towards) ** -0.5), ...centres.map(unit)];
    return Array.from({ length: ROWS_PER_LABEL }, (_, row) => all[row] && scaled(all[row], SHARPNESS));
  });
  const weights = directions.flatMap((direction) => [...(direction ?? zeros())]);
  const step = weights.reduce((most, weight) => Math.max(most, Math.abs(weight)), 0) / 127;
  return {
    digest: textDigestOf(examples),
    step,
    biases: directions.map((direction) => (direction ? rounded(-dot(direction, origin)) : UNUSED)),
    weights: Int8Array.from(weights, (weight) => Math.round(weight / step)),
    ...trainGate(rows),
  };
}

const rounded = (value: number): number => Number(value.toFixed(2));

/** The covariance of requests around their skills' means, shrunk towards the identity. */
function spreadOf(rows: readonly Row[], means: readonly Dense[]): Dense[] {
  const sums = Array.from({ length: DIMENSIONS }, zeros);
  let trace = 0;
  for (const { meaning, target } of rows) {
    const gap = [...target].reduce<Dense>(
      (rest, [label, share]) => addTo(rest, means[label] ?? rest, -share),
      meaning.slice(),
    );
    for (const [at, sum] of sums.entries()) addTo(sum, gap, gap[at]);
    trace += dot(gap, gap);
  }
  return sums.map((sum, row) =>
    sum.map((each, column) => (WHITENING * each * DIMENSIONS) / trace + (row === column ? 1 - WHITENING : 0)),
  );
}

function trainGate(rows: readonly Row[]): Pick<Prototypes, 'gateWeights' | 'gateBias'> {
  const weights = zeros();
  let velocity = zeros();
  let bias = 0;
  for (let round = 0; round < GATE.rounds; round++) {
    const slope = scaled(weights, -GATE.decay);
    let biasSlope = 0;
    for (const { meaning, target } of rows) {
      const odds = sigmoid(dot(weights, meaning) + bias);
      const error = target.size > 0 ? 1 - odds : -odds * GATE.noSkillWeight;
      addTo(slope, meaning, error);
      biasSlope += error;
    }
    velocity = addTo(scaled(velocity, GATE.momentum), slope, GATE.rate / rows.length);
    addTo(weights, velocity);
    bias += biasSlope / rows.length;
  }
  return { gateWeights: [...weights].map(rounded), gateBias: rounded(bias) };
}
