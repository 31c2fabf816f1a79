import { isPaused, type NodeState } from './state.ts';

const RESET_TIME = { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', hour12: false } as const;

export function formatReset(at: number): string {
  return new Date(at).toLocaleString('en', RESET_TIME);
}

/** Why a lane that asks nothing stands still. Null when it does not. */
export function describePause(each: NodeState): string | null {
  if (each.parkedUntil !== null) return `parked until ${formatReset(each.parkedUntil)}, when its usage limit lifts`;
  return each.takeover && isPaused(each) ? "taken over, in its agent's own screen" : null;
}
