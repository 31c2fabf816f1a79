import type { EventLog } from '../../base/log/event-log.ts';
import type { Expanders } from '../graph/expander.ts';
import type { RunEvent } from '../state/events.ts';
import type { RunState } from '../state/state.ts';
import type { Gates } from './gates.ts';
import type { Standby } from './standby.ts';
import type { Worktrees } from './worktrees.ts';

/** What the steps of one run share. */
export interface Workshop {
  readonly log: EventLog;
  /** Always current: `record` has applied its event by the time that it returns. */
  readonly state: RunState;
  readonly expanders: Expanders;
  readonly worktrees: Worktrees;
  readonly gates: Gates;
  readonly standby: Standby;
  record(event: RunEvent): void;
}

/** One step under way. */
export interface Step extends Workshop {
  readonly signal: AbortSignal;
  /** Hears what a person sends to this step's node while it runs, and a `resumed`. */
  listen(listener: (event: RunEvent) => void): void;
}
