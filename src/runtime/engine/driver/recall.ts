import type { EventLog } from '../../base/log/event-log.ts';
import type { PastResult } from '../graph/expander.ts';
import type { RunEvent } from '../state/events.ts';
import type { RunState } from '../state/state.ts';
import { RUN_STREAM_PREFIX } from '../store.ts';
import { resultOf } from './outputs.ts';

/** Looks up settled nodes for an expander. The log is read once, and only if it asks. */
export function recaller(log: EventLog, state: RunState): (id: string) => PastResult {
  let failures: Map<string, string[]> | undefined;
  return (id) => {
    const each = state.nodes.get(id);
    if (!each) throw new Error(`The run has no node "${id}".`);
    failures ??= failuresIn(log, state);
    const commit = each.work?.commit ?? each.from ?? state.spec.base;
    return { ...resultOf(state, each), id, commit, failures: failures.get(id) ?? [] };
  };
}

function failuresIn(log: EventLog, { spec }: RunState): Map<string, string[]> {
  const failures = new Map<string, string[]>();
  for (const { event } of log.read<RunEvent>(RUN_STREAM_PREFIX + spec.id)) {
    if (event.type === 'step-failed') failures.set(event.node, [...(failures.get(event.node) ?? []), event.reason]);
    if (event.type === 'retried') failures.delete(event.node);
    if (event.type === 'expanded') for (const { node } of event.expansion.added) failures.delete(node.id);
  }
  return failures;
}
