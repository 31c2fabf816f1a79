import { adoptPlan } from '../engine/definitions/planner.ts';
import { VERIFIER_EXPANDERS } from '../engine/definitions/verifier.ts';
import type { Expanders } from '../engine/graph/expander.ts';
import { gather } from '../engine/primitives/steps.ts';
import { PRIMITIVES } from '../engine/primitives/vocabulary.ts';

/** Every expander that a stored run may name. A name, once released, stays. */
export const EXPANDERS: Expanders = {
  'adopt-plan': adoptPlan,
  'gather-slots': gather,
  ...Object.fromEntries(Object.values(PRIMITIVES).flatMap(({ expanders }) => Object.entries(expanders))),
  ...VERIFIER_EXPANDERS,
  workflow: async (input) => (await import('./flow/replay.ts')).expandWorkflow(input),
};
