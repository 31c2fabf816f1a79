import { sum } from '../../base/collections.ts';
import { BASELINE } from './features.ts';
import { DEEP_FROM, STANDARD_FROM } from './labels.ts';
import { contribution, type KnownFeature, type Question } from './model.ts';

export interface Signal {
  readonly name: string;
  readonly weight: number;
}

/** The log-odds of a yes, by the signal that gave them. */
type Evidence = ReadonlyMap<string, number>;

/** Added to the log-odds at each boundary, so that a close call is not routed down. Chosen by cross-validation. */
const CAUTION = { aboveLight: 0.25, deep: 0.5 };
/** A request is light only if its log-odds of being deep are below this, about one chance in eight. */
const SURELY_NOT_DEEP = -2;

export function sumOf(signals: readonly Signal[]): number {
  return sum(signals, ({ weight }) => weight);
}

/**
 * The model's answer as whole-number signals. Two questions place a request: is it above light, and is it deep?
 * The score starts at the nearer of the two boundaries and moves by that question's evidence.
 */
export function learnedSignals(features: readonly KnownFeature[]): Signal[] {
  const aboveLight = evidenceFor(features, 'above-light', CAUTION.aboveLight);
  const deep = evidenceFor(features, 'deep', CAUTION.deep);
  if (total(deep) >= 0) return asPoints(deep, DEEP_FROM, 1, 6);
  if (total(deep) >= SURELY_NOT_DEEP) return asPoints(deep, DEEP_FROM, 0.7, 1.9);
  if (total(aboveLight) < 0) return asPoints(aboveLight, STANDARD_FROM, 1, 3.5);
  if (total(aboveLight) < -total(deep)) return asPoints(aboveLight, STANDARD_FROM, 0.7, 1.9);
  return asPoints(deep, DEEP_FROM, 0.7, 1.9);
}

function evidenceFor(features: readonly KnownFeature[], question: Question, prior: number): Evidence {
  const evidence = new Map([[BASELINE, prior]]);
  for (const feature of features) {
    evidence.set(feature.signal, (evidence.get(feature.signal) ?? 0) + contribution(feature, question));
  }
  return evidence;
}

function total(evidence: Evidence): number {
  return sum(evidence.values(), (odds) => odds);
}

/** Scales the evidence to move at most `reach` points from the boundary. The baseline absorbs the rounding. */
function asPoints(evidence: Evidence, boundary: number, pointsPerOdds: number, reach: number): Signal[] {
  const scale = Math.min(pointsPerOdds, reach / Math.abs(total(evidence)));
  const named = [...evidence]
    .filter(([name]) => name !== BASELINE)
    .map(([name, odds]) => ({ name, weight: Math.round(odds * scale) }))
    .filter(({ weight }) => weight !== 0)
    .sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight));
  const score = boundary + Math.floor(total(evidence) * scale);
  return [{ name: BASELINE, weight: score - sumOf(named) }, ...named];
}
