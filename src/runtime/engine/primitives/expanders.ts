import { VERIFIER_EXPANDERS } from '../definitions/verifier.ts';
import type { Expanders } from '../graph/expander.ts';
import { gather } from './steps.ts';
import { PRIMITIVES } from './vocabulary.ts';

export const PRIMITIVE_EXPANDERS: Expanders = Object.assign(
  { 'gather-slots': gather },
  ...Object.values(PRIMITIVES).map(({ expanders }) => expanders),
  VERIFIER_EXPANDERS,
);
