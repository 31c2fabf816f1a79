import type { Vector } from '../../src/runtime/knowledge/skills/retrieval/features.ts';
import { type Model, sigmoid } from '../../src/runtime/knowledge/skills/retrieval/model.ts';
import { descend, quantise } from './descent.ts';

const GATE_RATE = 1;
const GATE_BIAS_RATE = 0.02;
/** How much more an example that needs no skill counts, as there are fewer of them. */
const NO_SKILL_WEIGHT = 3;
/** Where a word of the skills' own texts starts: it is the vocabulary of work, even if no example has it. */
const WORK_WORD = 0.5;

/** Logistic regression on whether a request needs a skill at all. */
export function trainGate(
  keys: Uint32Array,
  examples: readonly { readonly vector: Vector; readonly needsSkill: boolean }[],
  workWords: ReadonlySet<number>,
): Pick<Model, 'gateBias' | 'gateStep' | 'gateWeights'> {
  const features = new Map([...keys].map((key) => [key, { weight: workWords.has(key) ? WORK_WORD : 0 }]));
  const rows = examples.map(({ vector, needsSkill }) => ({
    target: needsSkill,
    entries: [...vector].map(([key, value]) => ({ feature: features.get(key) ?? { weight: 0 }, value })),
  }));
  let bias = 0;
  descend(rows, (entries, needsSkill, pace) => {
    const odds = sigmoid(entries.reduce((sum, { feature, value }) => sum + feature.weight * value, bias));
    const error = pace * (needsSkill ? 1 - odds : -odds * NO_SKILL_WEIGHT);
    for (const { feature, value } of entries) feature.weight += GATE_RATE * error * value;
    bias += GATE_BIAS_RATE * error;
  });
  const { bytes, step } = quantise([...features.values()].map(({ weight }) => weight));
  return { gateBias: bias, gateStep: step, gateWeights: bytes };
}
