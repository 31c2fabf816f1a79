import { describeError, InputError } from '../../base/errors.ts';
import { PLAN_FORMAT, planIn } from '../../engine/definitions/planner.ts';
import type { Plan } from '../../engine/plan/read-plan.ts';
import { Halt, together, whyNoAnswer } from '../flow/steps.ts';
import type { Flow, Steps } from '../flow/workflow.ts';
import { background, paragraphs } from './prose.ts';

const MAX_DRAFTS = 3;

/** A model's plan, checked as a user's would be. */
export function tryPlan(text: string): { plan: Plan } | { problem: string } {
  try {
    return { plan: planIn(text, { ids: new Set() }) };
  } catch (error) {
    if (error instanceof InputError) return { problem: describeError(error) };
    throw error;
  }
}

/** The plan that an earlier stage agreed on, or else a planner's. */
export function* obtainPlan({ goal, given }: Flow): Steps<Plan> {
  if (given.plan) return planIn(given.plan.text, { ids: new Set() });
  let correction = '';
  for (let drafts = 1; ; drafts++) {
    const task = `You are the planner. Read as much of this repository as you need, then plan this goal:\n\n${goal}`;
    const prompt = paragraphs(task, background(given), PLAN_FORMAT, correction);
    const [draft] = yield* together([
      { kind: 'agent', id: 'planner', title: 'Plan the work', phase: 'Plan', category: 'deep', prompt },
    ]);
    if (draft.status !== 'succeeded') throw new Halt(whyNoAnswer(draft));
    const checked = tryPlan(draft.output);
    if ('plan' in checked) return checked.plan;
    if (drafts === MAX_DRAFTS) throw new Halt(`the planner gave no valid plan: ${checked.problem}`);
    correction = `Your last plan was refused. Correct it.\n${checked.problem}\n\nIt was:\n${draft.output}`;
  }
}
