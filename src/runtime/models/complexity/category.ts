import { sum } from '../../base/collections.ts';
import type { Category } from '../routing/categories.ts';
import { KINDS, type Kind, STANDARD_FROM, tierOf } from './labels.ts';
import { contribution, type KnownFeature } from './model.ts';

const CATEGORY_OF: Readonly<Record<Kind, { standard?: Category; deep: Category }>> = {
  general: { deep: 'deep' },
  reasoning: { deep: 'ultrabrain' },
  architecture: { deep: 'architect' },
  writing: { standard: 'writing', deep: 'deep' },
  visual: { standard: 'visual-engineering', deep: 'visual-engineering' },
  creative: { standard: 'artistry', deep: 'artistry' },
};

export function kindOf(features: readonly KnownFeature[]): Kind {
  const odds = KINDS.map((kind) => sum(features, (feature) => contribution(feature, kind)));
  return KINDS[odds.indexOf(Math.max(...odds))] ?? 'general';
}

export function categoryFor(score: number, kind: Kind): Category {
  const tier = tierOf(score);
  if (tier === 'light') return 'quick';
  return CATEGORY_OF[kind][tier] ?? (score === STANDARD_FROM ? 'unspecified-low' : 'unspecified-high');
}
