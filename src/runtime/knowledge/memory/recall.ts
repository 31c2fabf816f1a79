import { maskSecrets } from '../../base/text/secrets.ts';
import { ageInDays, type MemoryRecord, type Tier, tierOf } from './records/record.ts';
import type { MemoryStore } from './records/store.ts';
import { isStale } from './records/tied-file.ts';
import type { Hit } from './search/search-index.ts';
import { contradicts, wordingOf } from './statements.ts';
import { namesOf, type Term } from './terms.ts';

const TIER_WEIGHT: Readonly<Record<Tier, number>> = { active: 1, reference: 0.7, archive: 0.4 };
/** A hit this far below the best one is chance. */
const MIN_SHARE_OF_BEST = 0.2;

/** A record as it may be shown or sent now. */
export interface Recalled {
  readonly id: string;
  readonly text: string;
  readonly scope: MemoryRecord['scope'];
  readonly tier: Tier;
  readonly stale: boolean;
  readonly ageDays: number;
  /** Why it may no longer hold. */
  readonly caution: string | null;
}

export interface Search {
  readonly now: number;
  readonly limit: number;
  /** The project's terms, whose other names are searched for too. */
  readonly terms: readonly Term[];
  readonly archived?: boolean;
  /** Leaves the embedding model out. */
  readonly byWords?: boolean;
}

export function present(record: MemoryRecord, { project }: MemoryStore, now: number): Recalled {
  const tier = tierOf(record, now);
  const stale = isStale(record, project.root);
  const ageDays = ageInDays(record, now);
  const cautions = [
    ...(tier === 'active' ? [] : [`overdue: last confirmed ${ageDays} days ago`]),
    ...(stale ? [`stale: ${record.file} has changed since`] : []),
  ];
  const caution = maskSecrets(cautions.join('; '), {}) || null;
  return { id: record.id, text: maskSecrets(record.text), scope: record.scope, tier, stale, ageDays, caution };
}

export const lineOf = ({ text, caution }: Recalled): string => (caution ? `${text} (${caution})` : text);

/** The terms that a text uses, by any of their names. */
export function termsIn(text: string, terms: readonly Term[]): Term[] {
  const lowered = text.toLowerCase();
  const isUsed = (name: string): boolean =>
    lowered.includes(name) && new RegExp(`(?<![a-z\\d])${name.replace(/\W/g, '.')}(?:e?s)?(?![a-z\\d])`).test(lowered);
  return terms.filter((term) => namesOf(term).some((name) => isUsed(name.toLowerCase())));
}

/** The current records that answer to a query, best first, none repeated and none in conflict. */
export function searchRecords(store: MemoryStore, query: string, search: Search): Hit<MemoryRecord>[] {
  const { now, limit, terms, archived, byWords } = search;
  if (store.current.length === 0) return [];
  const weigh = (record: MemoryRecord): number => {
    const tier = tierOf(record, now);
    return tier === 'archive' && !archived ? 0 : TIER_WEIGHT[tier];
  };
  const words = [...termsIn(query, terms).flatMap(namesOf), query].join(', ');
  const hits = store
    .index()
    .search(words, 2 * limit, weigh, byWords ? undefined : store.meanings()?.closenessTo(query));
  const floor = MIN_SHARE_OF_BEST * (hits[0]?.score ?? 0);
  const kept = new Set(consistent(hits.map(({ item }) => item)));
  return hits.filter(({ item, score }) => score >= floor && kept.has(item)).slice(0, limit);
}

/** Of two that repeat or contradict each other, the project's outranks the user's, and then the later confirmed. */
export function consistent(records: readonly MemoryRecord[]): MemoryRecord[] {
  const kept = new Map<string, MemoryRecord>();
  const byRank = records.toSorted((a, b) => a.scope.localeCompare(b.scope) || b.confirmedAt - a.confirmedAt);
  for (const record of byRank) {
    const wording = wordingOf(record.text);
    if (!kept.has(wording) && ![...kept.values()].some((other) => clash(record, other))) kept.set(wording, record);
  }
  const winners = new Set(kept.values());
  return [...new Set(records)].filter((record) => winners.has(record));
}

export const clash = (a: MemoryRecord, b: MemoryRecord): boolean =>
  contradicts(a, b) && !a.beside.includes(b.id) && !b.beside.includes(a.id);
