import type { EventLog } from '../../runtime/base/event-log.ts';
import type { HudSession } from '../protocol.ts';
import type { HudState } from '../store.ts';

/** What overlays work with. They draw from the state as it is now, so they follow a run while they are open. */
export interface OverlayContext {
  readonly log: EventLog;
  readonly session: HudSession;
  state(): HudState;
  /** Something that an overlay keeps for itself has changed. */
  redraw(): void;
  /** Gives the terminal to an omh command until it ends. */
  lendTerminal(words: readonly string[]): void;
}
