import { describeError, InputError } from '../../base/errors.ts';
import { DEFAULT_LIMITS } from '../../base/limits.ts';
import { CATEGORIES } from '../../models/categories.ts';
import { answerCandidates } from '../graph/answer-text.ts';
import { findGraphProblem } from '../graph/check.ts';
import type { Expander, ExpanderInput } from '../graph/expander.ts';
import type { AgentNode, GraphNode } from '../graph/node.ts';
import { type Plan, parsePlan } from '../plan/read-plan.ts';
import type { RunDefinition } from './definition.ts';
import { VERIFIER } from './verifier.ts';

const MAX_CORRECTIONS = 2;

type PlannerRoute = Pick<AgentNode, 'owner' | 'category' | 'model' | 'effort'>;

interface Round {
  readonly corrections: number;
  readonly route: PlannerRoute;
}

/** What a planner is told of the format. A workflow that makes plans can use it too. */
export const PLAN_FORMAT = `Answer with one plan, as JSON in a fenced block:
{"goal": "…", "gate": "the command that tests the merged result", "nodes": [
  {"id": "limiter", "title": "…", "prompt": "…", "writes": ["src/limit/**", "tests/limit/**"], "gate": "…"},
  {"id": "reference", "run": "a bash command", "writes": ["docs/api.md"], "needs": ["limiter"]}]}
- A node has a prompt (for an agent that sees nothing but that prompt and the repository) or a run (no model, no cost).
- writes: globs from the repository root, of all that the node may change. Without writes it is read-only.
- The gate must notice the work: omh checks that a test fails without it. So a node that changes code also writes its tests. Add "changesBehaviour": true to the plan if the goal changes what existing tests expect.
- Nodes run in parallel, each in its own worktree, unless their writes overlap or needs orders them.
- A node starts on the work of its needs, and is given their output.
- Optional: a node's own gate and its category (${CATEGORIES.join(', ')}); the plan's setup, run in each new worktree.
- "tools": false makes a prompt one cheap call that sees only its needs' output.
- Only where the work has that shape, a node may add one of these keys. A LANE is {prompt or run, writes, gate, category}, and takes what it leaves out from the node.
  "map": {"over": "ID of a node that prints a list"}: the node's own prompt or run, for each item ({{item}} in prompt and writes, "$OMH_ITEM" in commands)
  "pipeline": {"over": "ID", "stages": [LANE, …]}: the same, in stages
  "parallel": [LANE, …]: all of them
  "race": [LANE, …]: keeps the first to pass its gate
  "tournament": {"attempts": 3, "judge": "a criterion"}, or "score": "a command that prints a number": keeps the best
  "router": {"by": "ID of a node that answers with a label", "branches": {"label": LANE, …}}
  "escalation": {"levels": [{"category": "quick"}, {"category": "deep"}]}: until one passes the gate
  "saga": [{"run": "…", "undo": "…"}, …]: a failure undoes the earlier steps in reverse
- Use the fewest nodes that do the job. One is often right.`;

/** A goal becomes a plan, which waits for acceptance and then runs in the same run. */
export function plannedRun(goal: string, route: PlannerRoute = {}): RunDefinition {
  const nodes = planningRound(goal, { corrections: 0, route }, '');
  return {
    workflow: 'dag-ulw',
    goal,
    proposes: true,
    nodes,
    review: { ...VERIFIER, params: { planner: nodes[0]?.id } },
  };
}

/** Reads the planner's answer. Its errors go back to the planner, twice at most. */
export const adoptPlan: Expander = (input) => {
  const { corrections, route } = input.params as Round;
  const [answer] = input.results.values();
  if (answer?.status !== 'succeeded') return { fail: `the planner failed: ${answer?.error}` };
  try {
    const { nodes, gate, setup, copy, junit, changesBehaviour } = planIn(answer.output, input);
    const artifacts = { 'plan.txt': answer.output };
    return { nodes, propose: { gate, setup, copy, junit, changesBehaviour }, artifacts };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    if (corrections >= MAX_CORRECTIONS) return { fail: `the planner gave no valid plan: ${error.message}` };
    const correction = `Your last plan was refused. Correct it.\n${describeError(error)}\n\nIt was:\n${answer.output}`;
    const nodes = planningRound(input.goal, { corrections: corrections + 1, route }, correction);
    return { nodes, result: nodes.at(-1)?.id };
  }
};

/** The plan in a model's answer, checked as a user's would be. */
export function planIn(answer: string, { ids }: Pick<ExpanderInput, 'ids'>): Plan {
  const candidates = answerCandidates(answer);
  const plan = parsePlan(candidates.find((text) => /\bnodes\b/.test(text)) ?? answer, 'plan', {
    calls: DEFAULT_LIMITS.calls,
  });
  if (plan.proof) throw new InputError('Only the user can turn the proof off.', 'Leave `proof` out.');
  const problem = findGraphProblem(plan.nodes, ids);
  if (problem) throw plan.locate(problem);
  return plan;
}

function planningRound(goal: string, round: Round, correction: string): GraphNode[] {
  const suffix = round.corrections > 0 ? `-${round.corrections + 1}` : '';
  const prompt = `You are the planner. Read as much of this repository as you need, then plan this goal:\n\n${goal}`;
  const id = `omh-planner${suffix}`;
  return [
    {
      kind: 'agent',
      id,
      title: 'Plan the work',
      phase: 'Plan',
      internal: true,
      category: 'deep',
      ...round.route,
      prompt: [prompt, PLAN_FORMAT, correction].filter(Boolean).join('\n\n'),
    },
    {
      kind: 'expand',
      id: `omh-plan${suffix}`,
      phase: 'Build',
      internal: true,
      needs: [id],
      requires: 0,
      expander: 'adopt-plan',
      params: round,
    },
  ];
}
