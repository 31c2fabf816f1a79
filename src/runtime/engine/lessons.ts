import type { EventLog } from '../base/event-log.ts';
import { costOf } from '../base/usage.ts';
import { type Lesson, routeName, saveLessons } from '../models/learning/lessons.ts';
import { type AgentNode, writesOf } from './graph/node.ts';
import { openFlagsOf, wasVerified } from './state/outcome.ts';
import { speakerFor } from './state/relations.ts';
import type { NodeState, RunState } from './state/state.ts';

/** Only a lane that a gate can speak of has anything to teach. */
export function canTeach(node: AgentNode): boolean {
  return writesOf(node).length > 0 || node.gate !== undefined;
}

/** Stores how each lane did whose model the learner chose. */
export function recordLessons(log: EventLog, state: RunState): void {
  const learning = [...state.nodes.values()].filter(({ route }) => route?.learning);
  if (learning.length === 0) return;
  saveLessons(
    log,
    state.spec.id,
    learning.flatMap((each) => lessonsOf(state, each)),
  );
}

/** A model that was refused, or that handed over to another, failed. What the lane cost is laid to the last one. */
function lessonsOf(state: RunState, each: NodeState): Lesson[] {
  const { route, tried, spend } = each;
  const last = tried.at(-1);
  const verified = outcomeOf(state, each);
  if (!route || !last || verified === null) return [];
  const { owner, category } = route;
  const finisher = last.category === category ? routeName(last) : null;
  const usd = spend.calls.unknown + spend.calls.subscription > 0 ? null : costOf(spend).usd;
  const names = new Set(tried.filter((attempt) => attempt.category === category).map(routeName));
  return [...names].map((name) =>
    name === finisher
      ? { owner, category, route: name, verified, usd }
      : { owner, category, route: name, verified: false, usd: null },
  );
}

/** The lane's own result, whatever became of the run. Null when nothing speaks for or against it. */
function outcomeOf(state: RunState, each: NodeState): boolean | null {
  if (each.stage !== 'succeeded') return each.stage === 'failed' ? false : null;
  const { integration, review } = state;
  const blamed = [integration?.blame?.node, review && speakerFor(state, review).expansion?.blame];
  if (blamed.includes(each.id) || openFlagsOf(state, each).length > 0) return false;
  return wasVerified(state, each) || null;
}
