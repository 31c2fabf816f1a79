import { writesOf } from '../graph/node.ts';
import { reach } from '../graph/walk.ts';
import { timeLeftMs } from './caps.ts';
import type { Decision } from './events.ts';
import { failuresOf } from './outcome.ts';
import { mergedLanes, speakerFor } from './relations.ts';
import type { NodeState, RunState } from './state.ts';

/** The next step once every node has settled: merge and gate, repair, review. Null when there is none left. */
export function concludeRun(state: RunState, now: number): Decision | null {
  const { integration, review, spec } = state;
  if (spec.readOnly) return null;
  if (!integration) return timeLeftMs(state, now) > 0 ? { type: 'integration-started' } : null;
  if (failuresOf(state).length > 0) return null;

  if (integration.outcome === 'failed') {
    const culprit = state.nodes.get(integration.blame?.node ?? '');
    if (!integration.blame || culprit?.node.kind !== 'agent' || culprit.repairs >= state.limits.repairs) return null;
    return { type: 'sent-back', node: culprit.id, feedback: integration.blame.feedback, by: 'gate' };
  }

  if (!spec.review) return null;
  if (!review) {
    const id = `omh-review-${state.placed + 1}`;
    const node = { kind: 'expand', id, phase: 'Review', internal: true, optional: true, ...spec.review } as const;
    return { type: 'review-started', placement: { node, parent: null, after: [], route: null, concern: null } };
  }
  if (review.stage !== 'failed' || state.reviewRepairs > 0) return null;
  const blamed = state.nodes.get(speakerFor(state, review).expansion?.blame ?? '');
  const feedback = `A review of the merged work found that the goal is not met: ${review.reason}`;
  if (blamed && isPlanner(blamed)) {
    return { type: 'replanned', node: blamed.id, feedback: `${feedback}\nNone of that work is kept. Plan again.` };
  }
  const agents = mergedLanes(state).filter(({ node }) => node.kind === 'agent');
  const culprit = agents.find((each) => each === blamed) ?? agents.at(-1);
  return culprit ? { type: 'sent-back', node: culprit.id, feedback, by: 'review' } : null;
}

/** Its answer, or a correction of it, became the run's plan. */
function isPlanner({ node, successors }: NodeState): boolean {
  if (writesOf(node).length > 0) return false;
  return [...reach(successors, ({ children }) => children)].some(({ expansion }) => expansion?.proposed);
}
