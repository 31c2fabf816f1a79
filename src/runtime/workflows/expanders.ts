import { adoptPlan } from '../engine/definitions/planner.ts';
import type { Expanders } from '../engine/graph/expander.ts';
import { PRIMITIVE_EXPANDERS } from '../engine/primitives/expanders.ts';

/** Every expander that a stored run may name. A name, once released, stays. */
export const EXPANDERS: Expanders = {
  'adopt-plan': adoptPlan,
  ...PRIMITIVE_EXPANDERS,
  workflow: async (input) => (await import('./flow/replay.ts')).expandWorkflow(input),
};
