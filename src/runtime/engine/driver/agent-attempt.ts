import * as z from 'zod';
import type { Workplace } from '../../agents/agent.ts';
import type { RoutedOutcome } from '../../agents/fallback/routed-lane.ts';
import { answerCandidates, isJson } from '../graph/answer-text.ts';
import { type AgentNode, writesOf } from '../graph/node.ts';
import type { NodeState, RunState } from '../state/state.ts';
import { AgentRelay } from './agent-relay.ts';
import { isWorthParking, lend, park, pause } from './pauses.ts';
import type { Attempt, Step } from './step.ts';

/** A provider that keeps naming a reset and refusing after it is not waited for without end. */
const MAX_FRUITLESS_PARKS = 3;
/** The waits before a chain that met an outage or a rate limit is tried again. */
const BACKOFF_MS = [2000, 15_000, 60_000];

/** One attempt of an agent, whoever its owner is. */
export async function attemptAgent(step: Step, each: NodeState, node: AgentNode): Promise<Attempt> {
  const { warmAgents, worktrees, signal } = step;
  if (!each.takeover) warmAgents.launch(each);
  try {
    const needsFiles = node.tools !== false || writesOf(node).length > 0;
    const worktree = needsFiles ? await worktrees.open(each, signal, 'kept') : null;
    signal.throwIfAborted();
    return { worktree, ...(await work(step, each, node, await warmAgents.workplaceOf(each, node))) };
  } finally {
    warmAgents.drop(each);
  }
}

/** The agent works, waiting out usage limits, until it ends or a person takes over. */
async function work(
  step: Step,
  each: NodeState,
  node: AgentNode,
  workplace: Workplace,
): Promise<Omit<Attempt, 'worktree'>> {
  let parks = 0;
  while (!each.takeover) {
    const { turns } = each;
    const conversation = new AgentRelay(step, each, node, workplace);
    const outcome = await conversation.hold();
    if (each.takeover) break;
    parks = each.turns > turns ? 1 : parks + 1;
    const resetsAt = outcome.status === 'rejected' ? outcome.resetsAt : undefined;
    const backoff = !resetsAt && mayPass(outcome, step.state) && BACKOFF_MS[parks - 1];
    if (backoff) await pause(step, each, backoff);
    else if (resetsAt && isWorthParking(resetsAt) && parks <= MAX_FRUITLESS_PARKS) await park(step, each, resetsAt);
    else return { heard: conversation.heard, ...readOutcome(outcome, node) };
  }
  const heard = each.messages.length;
  await lend(step, each, workplace);
  return { heard, output: 'The user took this lane over.' };
}

/** An outage or a rate limit, of a model that has answered in this run. One that never has is likelier set up wrongly. */
function mayPass({ status, attempts }: RoutedOutcome, { nodes }: RunState): boolean {
  const answered = [...nodes.values()].filter(({ turns }) => turns > 0).map(({ tried }) => tried.at(-1)?.model);
  const passing = attempts.filter(({ rejection, error }) => rejection === 'outage' || /\b429\b/.test(error ?? ''));
  return status === 'rejected' && passing.some(({ model, observedModel }) => observedModel || answered.includes(model));
}

function readOutcome(outcome: RoutedOutcome, { schema }: AgentNode): Omit<Attempt, 'worktree'> {
  if (outcome.status !== 'finished') {
    const resetsAt = outcome.status === 'rejected' && outcome.resetsAt;
    const lifts = resetsAt ? `\nThe limit lifts at ${new Date(resetsAt).toISOString()}.` : '';
    const reason = outcome.status === 'stopped' ? 'the agent was stopped' : outcome.error + lifts;
    return { output: '', failure: { reason, checks: { exited: false, schemaValid: false } } };
  }
  const { text: output, denied } = outcome;
  const answer = schema ? readAnswer(output, schema) : { value: undefined };
  if ('value' in answer) return { output, denied, value: answer.value };
  const reason = `its answer does not fit the schema: ${answer.error}`;
  const feedback = `Your last answer was refused: ${answer.error}\nAnswer again, with only the JSON value.`;
  return { output, failure: { reason, feedback, checks: { exited: true, schemaValid: false } } };
}

/** The value in an agent's answer if it fits the JSON Schema, and otherwise what is wrong. Nothing is coerced. */
export function readAnswer(
  answer: string,
  schema: Readonly<Record<string, unknown>>,
): { value: unknown } | { error: string } {
  const json = answerCandidates(answer).find(isJson);
  if (json === undefined) return { error: 'it holds no valid JSON' };
  const result = z.fromJSONSchema(schema).safeParse(JSON.parse(json));
  return result.success ? { value: result.data } : { error: z.prettifyError(result.error).slice(0, 2000) };
}
