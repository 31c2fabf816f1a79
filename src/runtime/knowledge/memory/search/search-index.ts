import { distance } from 'fastest-levenshtein';
import { type Sense, sensesOf, shapesOf } from './senses.ts';

/** What each kind of likeness is worth, where the same name is worth 1. */
const WORTH = {
  /** A word of the thesaurus is one of several that its writer could have picked. */
  common: 0.88,
  synonym: 0.85,
  /** "database" finds PostgreSQL. */
  narrower: 0.7,
  /** "git" finds a commit message. */
  remote: 0.4,
  /** "PostgreSQL" finds database. */
  broader: 0.45,
  sibling: 0.4,
  prefix: 0.55,
  misspelling: 0.6,
  sound: 0.6,
};
/** Below 1, so that answering to more of the query counts for more than one rare word. */
const RARITY_POWER = 0.6;
const VAGUE = 0.5;
const LENGTH_PENALTY = 0.2;
const MAX_QUERY_LENGTH = 4000;
/** A long prompt is searched by its most telling words. */
const MAX_SENSES = 40;

export interface Hit<Item> {
  readonly item: Item;
  /** What it is ranked by, in words: 1 is as much as one word that only this item has. */
  readonly score: number;
  /** How sure it is that the item bears on the query, also in words. Without a `Closeness`, the same as the score. */
  readonly strength: number;
}

/** What a second opinion says of each item, by its position, in words. */
export interface Closeness {
  /** Is added to the score. */
  bonus(position: number, sharesWords: boolean): number;
  /** Is added to the strength, and may be negative. */
  evidence(position: number): number;
}

interface Likeness {
  readonly holders: readonly number[];
  readonly worth: number;
}

const featureCache = new WeakMap<object, { readonly features: readonly string[]; readonly length: number }>();

/** Finds short texts by their words, meanings and sounds. Rare features count for more, as in BM25. */
export class SearchIndex<Item extends { readonly text: string }> {
  /** For each feature, the items that have it: a stem, `=concept`, `<broader`, `<<remote` or `@sound`. */
  private readonly holders = new Map<string, number[]>();
  private readonly stemsByStart = new Map<string, string[]>();
  private readonly lengthFactors: number[];

  constructor(private readonly items: readonly Item[]) {
    const lengths = items.map((item, position) => {
      const analysed = featureCache.get(item) ?? analyse(item.text);
      featureCache.set(item, analysed);
      for (const feature of analysed.features) this.add(feature, position);
      return analysed.length;
    });
    const mean = lengths.reduce((sum, length) => sum + length, 0) / lengths.length || 1;
    this.lengthFactors = lengths.map((length) => 1 / (1 - LENGTH_PENALTY + (LENGTH_PENALTY * length) / mean));
  }

  /** The best items first. `weigh` scales an item's score by at most 1, and 0 leaves it out. */
  search(query: string, limit: number, weigh: (item: Item) => number = () => 1, closeness?: Closeness): Hit<Item>[] {
    const senses = new Map(sensesOf(query.slice(0, MAX_QUERY_LENGTH)).map((sense) => [sense.stem, sense]));
    const asked = [...senses.values()]
      .map((sense) => this.likenessesOf(sense))
      .filter((likenesses) => likenesses.length > 0)
      .sort((a, b) => (b[0]?.worth ?? 0) - (a[0]?.worth ?? 0))
      .slice(0, MAX_SENSES);
    const scores = new Float32Array(this.items.length);
    const matches = new Uint8Array(this.items.length);
    for (const likenesses of asked) {
      matches.fill(0);
      for (const { holders, worth } of likenesses) credit(holders, worth, scores, matches);
    }

    const best: Hit<Item>[] = [];
    const unit = this.rarity(1);
    this.items.forEach((item, position) => {
      const floor = best[limit - 1]?.score ?? 0;
      const byWords = ((scores[position] ?? 0) * (this.lengthFactors[position] ?? 1)) / unit;
      const unweighed = byWords + (closeness?.bonus(position, byWords > 0) ?? 0);
      const weight = unweighed > floor ? weigh(item) : 0;
      const score = unweighed * weight;
      if (score <= floor) return;
      const strength = (byWords + (closeness?.evidence(position) ?? 0)) * weight;
      best.splice(best.findLastIndex((hit) => hit.score >= score) + 1, 0, { item, score, strength });
      best.length = Math.min(best.length, limit);
    });
    return best;
  }

  private add(feature: string, position: number): void {
    if (append(this.holders, feature, position) && /^\p{L}/u.test(feature)) {
      append(this.stemsByStart, feature.slice(0, 2), feature);
    }
  }

  private rarity(count: number): number {
    return Math.log(1 + (this.items.length + 1) / (count + 0.5)) ** RARITY_POWER;
  }

  /** The ways in which an item can answer to one word of the query, the most valuable first. */
  private likenessesOf({ stem, concepts, sound, weight }: Sense): Likeness[] {
    const count = (feature: string): number => this.holders.get(feature)?.length ?? 0;
    const ways: [feature: string, worth: number][] = [[stem, concepts.length > 0 ? WORTH.common : 1]];
    // Of a word with several meanings, at most one is meant.
    const doubt = concepts.length > 1 ? 0.85 : 1;
    for (const { name, broader } of concepts) {
      ways.push(
        [`=${name}`, WORTH.synonym * doubt],
        [`<${name}`, WORTH.narrower * doubt],
        [`<<${name}`, WORTH.remote * doubt],
      );
      for (const each of broader) ways.push([`=${each}`, WORTH.broader * doubt], [`<${each}`, WORTH.sibling * doubt]);
    }
    const guess = concepts.length > 0 ? 0.5 : 1;
    for (const [other, worth] of this.lookalikes(stem, concepts.length === 0 && count(stem) === 0)) {
      ways.push([other, worth * guess]);
    }
    if (sound) ways.push([`@${sound.startsWith('en') ? 'ko' : 'en'}${sound.slice(2)}`, WORTH.sound * guess]);

    const telling = concepts.length > 0 && concepts.every(({ vague }) => vague) ? VAGUE : 1;
    // A word is as telling as its meaning is rare, and no relative of it may outweigh it.
    const families = concepts.map(({ name }) => count(`=${name}`) + count(`<${name}`));
    const ceiling = this.rarity(Math.max(1, count(stem), families.length > 0 ? Math.min(...families) : 0));
    return ways
      .filter(([feature]) => count(feature) > 0)
      .map(([feature, worth]) => ({
        holders: this.holders.get(feature) ?? [],
        worth: weight * telling * worth * Math.min(ceiling, this.rarity(count(feature))),
      }))
      .sort((a, b) => b.worth - a.worth);
  }

  /** Stems that start with this one or that it starts with, and for an unknown word those that a slip would give. */
  private lookalikes(stem: string, mayBeMisspelt: boolean): [string, number][] {
    const shortest = /^[가-힣]/.test(stem) ? 2 : 4;
    if (stem.length < shortest) return [];
    const slips = mayBeMisspelt && stem.length > 4 ? (stem.length > 6 ? 2 : 1) : 0;
    return (this.stemsByStart.get(stem.slice(0, 2)) ?? []).flatMap((other): [string, number][] => {
      if (other === stem || other.length < shortest) return [];
      if (other.startsWith(stem) || stem.startsWith(other)) return [[other, WORTH.prefix]];
      const isNear = Math.abs(other.length - stem.length) < 2 && slips > 0 && distance(stem, other) <= slips;
      return isNear ? [[other, WORTH.misspelling]] : [];
    });
  }
}

/** Each item is credited once for a word of the query, with its best likeness. */
function credit(holders: readonly number[], worth: number, scores: Float32Array, matches: Uint8Array): void {
  for (const position of holders) {
    if (matches[position]) continue;
    scores[position] = (scores[position] ?? 0) + worth;
    matches[position] = 1;
  }
}

function analyse(text: string): { features: string[]; length: number } {
  const features = new Set(shapesOf(text).map((name) => `<${name}`));
  let length = 0;
  for (const { stem, concepts, sound, weight } of sensesOf(text)) {
    length += weight;
    features.add(stem);
    if (sound) features.add(`@${sound}`);
    for (const { name, broader, remote } of concepts) {
      features.add(`=${name}`);
      for (const each of remote) features.add(`<<${each}`);
      for (const each of broader) features.add(`<${each}`);
    }
  }
  return { features: [...features], length };
}

/** True when the key is new. */
function append<Value>(lists: Map<string, Value[]>, key: string, value: Value): boolean {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
  return !list;
}
