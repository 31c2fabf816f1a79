import * as z from 'zod';
import { laneWith, several } from '../graph/fields.ts';
import type { LaneNode } from '../graph/node.ts';
import { countAgents, type Primitive, readLanes } from './primitive.ts';
import { andThen, fedBy, idsOf, type Slots } from './steps.ts';

const schema = several(laneWith({ optional: z.boolean().optional() }), 2, 64).describe(
  'Runs all of these lanes, and hands on their results in order.',
);

export const parallel: Primitive<z.output<typeof schema>> = {
  schema,
  read(spec, reader) {
    const lanes = readLanes(spec, reader);
    return { params: lanes, lanes, calls: countAgents(lanes), summary: `all of these ${lanes.length} lanes` };
  },
  expanders: {
    parallel({ id, params, results }) {
      const lanes = (params as LaneNode[]).map((lane) => fedBy(lane, results.keys()));
      const slots: Slots = {
        slots: lanes.map((lane) => [lane.id]),
        optional: idsOf(lanes.filter(({ optional }) => optional)),
      };
      return andThen(lanes, { id: `${id}:gather`, expander: 'gather-slots', params: slots });
    },
  },
};
