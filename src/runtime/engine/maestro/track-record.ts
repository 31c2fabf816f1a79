import type { EventLog } from '../../base/log/event-log.ts';
import type { Owner } from '../../models/owners.ts';
import { writesOf } from '../graph/node.ts';
import { wasVerified } from '../state/outcome.ts';
import { isInside, listRuns, openRun } from '../store.ts';

const RECENT_RUNS = 50;

export interface TrackRecord {
  readonly verified: number;
  readonly failed: number;
}

/** How each owner's writing lanes have lately ended in the repository at `cwd`. Work that no gate saw is left out. */
export function trackRecords(log: EventLog, cwd: string): (owner: Owner) => TrackRecord {
  const lanes = listRuns(log)
    .filter(({ root }) => isInside(root, cwd))
    .slice(0, RECENT_RUNS)
    .flatMap(({ id }) => openRun(log, id)?.state ?? [])
    .flatMap((state) => [...state.nodes.values()].map((each) => ({ each, verified: wasVerified(state, each) })))
    .filter(({ each }) => each.turns > 0 && writesOf(each.node).length > 0);
  return (owner) => {
    const own = lanes.filter(({ each }) => each.route?.owner === owner);
    return {
      verified: own.filter(({ verified }) => verified).length,
      failed: own.filter(({ each }) => each.stage === 'failed').length,
    };
  };
}
