import { standingOf } from '../../engine/standing.ts';
import type { RunState } from '../../engine/state/state.ts';

/** Names the thing about a run that its chat should hear of once. Null while it is simply working. */
export function newsOf(state: RunState): string | null {
  const { status } = standingOf(state);
  if (state.rest) return `${status}@${state.rest.at}`;
  if (status === 'interrupted') return `${status}@${state.driver?.pid}`;
  const asking = [...state.busy].flatMap(({ key, attempts, questions }) =>
    questions.map(({ id }) => `${key}/${attempts}/${id}`),
  );
  return asking.find((name) => !state.toldChat.has(name)) ?? null;
}
