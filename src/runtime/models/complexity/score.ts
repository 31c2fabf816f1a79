import type { Category } from '../routing/categories.ts';
import { categoryFor, kindOf } from './category.ts';
import { readAsk } from './features.ts';
import { type Tier, tierOf } from './labels.ts';
import { knownFeatures, type Model, shippedModel } from './model.ts';
import { passageOf } from './passage.ts';
import { applyRules, isExhaustive, isUnfamiliar } from './rules.ts';
import { learnedSignals, type Signal, sumOf } from './signals.ts';
import { namedFiles } from './words.ts';

export type { Signal, Tier };

export interface Complexity {
  /** The sum of the signals' weights: light below 4, deep from 8. */
  readonly score: number;
  readonly tier: Tier;
  readonly category: Category;
  readonly signals: readonly Signal[];
}

export interface RequestContext {
  /** How many files the work may touch, where a repository says so. */
  readonly files?: number;
  /** The skill that the request was matched to. */
  readonly skill?: string;
}

/** How hard a request is and which category should take it. Local and synchronous. */
export function scoreRequest(text: string, context: RequestContext = {}, model: Model = shippedModel()): Complexity {
  const { ask, abridged } = passageOf(text);
  const reading = readAsk(ask, model.lexicon);
  const known = knownFeatures(model, reading.features);
  const exhaustive = isExhaustive(reading);
  const signals = applyRules(learnedSignals(known), {
    exhaustive,
    unread: abridged && !reading.mentions.some(({ concept }) => concept.role === 'narrow'),
    unfamiliar: isUnfamiliar(ask, reading, known),
    files: context.files ?? 0,
    paths: namedFiles(ask).length,
    skill: Boolean(context.skill),
  });
  const score = sumOf(signals);
  const tier = tierOf(score);
  // The cost of a search is in what it misses, so even a routine one gets the thorough chain.
  const category = exhaustive && tier !== 'deep' ? 'deep' : categoryFor(score, kindOf(known));
  return { score, tier, category, signals };
}
