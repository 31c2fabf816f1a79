import { type Feature, type Reading, WORDING } from './features.ts';
import { DEEP_FROM, STANDARD_FROM } from './labels.ts';
import { type Signal, sumOf } from './signals.ts';

/** Greek to Myanmar, kana and Han: the common scripts other than Latin and Hangul. */
const OTHER_SCRIPT = /[\u0370-\u109f\u3040-\u30ff\u4e00-\u9fff]/g;

/** What is known of a request besides the model's opinion. */
export interface Facts {
  readonly exhaustive: boolean;
  readonly unfamiliar: boolean;
  /** Part of the text went unread, and the rest did not name a narrow job. */
  readonly unread: boolean;
  readonly files: number;
  readonly paths: number;
  readonly skill: boolean;
}

/** Adds what holds whatever the model learned. No rule lowers a score. */
export function applyRules(learned: readonly Signal[], facts: Facts): Signal[] {
  const signals = [...learned];
  const shortOf = (score: number): number => score - sumOf(signals);
  const raise = (name: string, weight: number): void => {
    if (weight > 0) signals.push({ name, weight });
  };
  // Circumstances tip a request that is already close, but do not make ordinary work deep.
  const nudge = (name: string, weight: number): void =>
    raise(name, Math.min(weight, Math.max(1, shortOf(DEEP_FROM - 1))));

  if (facts.exhaustive) raise('exhaustive-search', Math.max(1, shortOf(STANDARD_FROM + 2)));
  if (facts.files >= 10) nudge('files-in-scope', facts.files >= 100 ? 2 : 1);
  else if (facts.paths >= 3) nudge('several-paths', 1);
  if (facts.unread) raise('long-text', shortOf(STANDARD_FROM + 1));
  if (facts.skill) raise('routed-skill', Math.min(1, shortOf(DEEP_FROM - 1)));
  if (facts.unfamiliar) raise('unfamiliar-wording', shortOf(STANDARD_FROM + 1));
  return signals;
}

/** A search for every instance of something, or any request to miss none. */
export function isExhaustive({ mentions }: Reading): boolean {
  const named = (name: string) => mentions.filter(({ concept }) => concept.name === name);
  if (named('miss-nothing').length > 0) return true;
  const searching = new Set(named('search').map(({ clause }) => clause.sentence));
  return named('every-instance').some(({ clause }) => searching.has(clause.sentence));
}

/** Wording that the model has hardly met, as in a third language. */
export function isUnfamiliar(ask: string, { features, mentions }: Reading, known: readonly Feature[]): boolean {
  if ((ask.match(OTHER_SCRIPT)?.length ?? 0) > ask.length / 3) return true;
  const gramsIn = (list: readonly Feature[]): number => list.filter(({ signal }) => signal === WORDING).length;
  const grams = gramsIn(features);
  return grams >= 7 && gramsIn(known) < grams * (mentions.length > 0 ? 0.1 : 0.2);
}
