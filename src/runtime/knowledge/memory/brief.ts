import { DAY_MS } from '../../base/time.ts';
import { clash, present, type Recalled } from './recall.ts';
import type { MemoryStore } from './records/store.ts';
import { repeats } from './statements.ts';

const WARNING_MS = 14 * DAY_MS;
/** Each record is compared with its nearest few, and only this many of the latest records are. */
const MAX_COMPARED = 1000;

type Pair = readonly [Recalled, Recalled];

/** What is due for consolidation. */
export interface Brief {
  readonly dueSoon: Recalled[];
  readonly overdue: Recalled[];
  readonly archived: Recalled[];
  readonly stale: Recalled[];
  readonly conflicts: Pair[];
  readonly repeats: Pair[];
}

export function briefOf(store: MemoryStore, now: number): Brief {
  const shown = store.current.map((record) => present(record, store, now));
  const dueSoon = store.current.filter(({ reviewAt }) => reviewAt > now && reviewAt <= now + WARNING_MS);
  const pairs = { conflicts: new Map<string, Pair>(), repeats: new Map<string, Pair>() };
  for (const record of store.current.slice(0, MAX_COMPARED)) {
    for (const { item: other } of store.index().search(record.text, 6)) {
      const found =
        other !== record && (clash(record, other) ? pairs.conflicts : repeats(record, other) && pairs.repeats);
      if (found)
        found.set([record.id, other.id].sort().join(), [present(record, store, now), present(other, store, now)]);
    }
  }
  return {
    dueSoon: dueSoon.map((record) => present(record, store, now)),
    overdue: shown.filter(({ tier }) => tier === 'reference'),
    archived: shown.filter(({ tier }) => tier === 'archive'),
    stale: shown.filter(({ stale }) => stale),
    conflicts: [...pairs.conflicts.values()],
    repeats: [...pairs.repeats.values()],
  };
}
