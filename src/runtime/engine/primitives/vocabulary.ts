import { escalation } from './escalation.ts';
import { map, pipeline } from './map.ts';
import { parallel } from './parallel.ts';
import { race } from './race.ts';
import { router } from './router.ts';
import { saga } from './saga.ts';
import { tournament } from './tournament.ts';

/** Each primitive by its key in a plan, which is also the name of its first expander. */
export const PRIMITIVES = { map, parallel, pipeline, tournament, router, race, escalation, saga } as const;

export type PrimitiveName = keyof typeof PRIMITIVES;
export const PRIMITIVE_NAMES = Object.keys(PRIMITIVES) as PrimitiveName[];
