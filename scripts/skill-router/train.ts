import { type Features, featuresOf, vectorOf } from '../../src/runtime/knowledge/skills/retrieval/features.ts';
import { MAX_RARITY, type Model } from '../../src/runtime/knowledge/skills/retrieval/model.ts';
import type { SkillText } from '../../src/runtime/knowledge/skills/retrieval/text-match.ts';
import { digestOf, type Example, NO_SKILL } from './examples.ts';
import { trainGate } from './gate.ts';
import { type Row, trainRanker } from './ranker.ts';

/** The part of an example's label that goes to the skills that would serve too. */
const ALSO_SHARE = 0.3;

type Document = Omit<Example, 'text'> & { readonly features: Features };

/** The same examples and skills always give the same model. */
export function train(examples: readonly Example[], skills: readonly SkillText[]): Model {
  const labels = [...new Set(examples.map(({ label }) => label))].filter((label) => label !== NO_SKILL).sort();
  const known = skills.filter(({ name }) => labels.includes(name));
  const requests = [
    ...examples,
    ...known.map(({ name, description }) => ({ text: description, label: name, also: [] })),
  ].map((example): Document => ({ ...example, features: featuresOf(example.text) }));
  const texts = known.map(({ name, description, tags, body }): Document => {
    const summary = [name, description, ...tags].join(' ');
    return {
      label: name,
      also: [],
      features: { ...featuresOf(summary), terms: featuresOf(`${summary} ${body}`).terms },
    };
  });

  const rarities = raritiesIn([...requests, ...texts]);
  const keys = Uint32Array.from(rarities.keys()).sort();
  const rarityOf = (key: number): number => rarities.get(key) ?? MAX_RARITY;
  const rowOf = (document: Document): Row => ({
    vector: vectorOf(document.features, rarityOf),
    target: targetOf(document, labels),
  });
  const rows = requests.map(rowOf);
  const gateRows = rows.map(({ vector, target }) => ({ vector, needsSkill: target.size > 0 }));
  const rankerRows = rows.filter(({ target }) => target.size > 0);
  return {
    labels,
    digest: digestOf(examples),
    keys,
    rarities: Uint8Array.from(keys, rarityOf),
    ...trainGate(keys, gateRows, new Set(texts.flatMap(({ features }) => [...features.terms]))),
    ...trainRanker(keys, labels.length, rankerRows, texts.map(rowOf)),
  };
}

export function targetOf({ label, also }: Omit<Example, 'text'>, labels: readonly string[]): Map<number, number> {
  if (label === NO_SKILL) return new Map();
  const unknown = also.find((name) => !labels.includes(name));
  if (unknown) throw new Error(`${unknown} has no examples of its own.`);
  const shares = also.map((name) => [labels.indexOf(name), ALSO_SHARE / also.length] as const);
  return new Map([[labels.indexOf(label), also.length > 0 ? 1 - ALSO_SHARE : 1], ...shares]);
}

/** Each feature's inverse document frequency, as a byte. */
function raritiesIn(documents: readonly Document[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const { features } of documents) {
    for (const view of Object.values(features)) for (const key of view) counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  const idf = (count: number): number => Math.log((documents.length + 2) / (count + 1));
  return new Map([...counts].map(([key, count]) => [key, Math.max(1, Math.round((MAX_RARITY * idf(count)) / idf(1)))]));
}
