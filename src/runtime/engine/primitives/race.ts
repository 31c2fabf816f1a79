import type { z } from 'zod';
import { lane, several } from '../graph/fields.ts';
import type { LaneNode } from '../graph/node.ts';
import { countAgents, type Primitive, readLanes, requireGates } from './primitive.ts';
import { andThen, asRival, crown, describeFaults, faultOf, fedBy } from './steps.ts';

const schema = several(lane, 2, 8).describe('Keeps the first of these lanes to pass its gate, and stops the others.');

export const race: Primitive<z.output<typeof schema>> = {
  schema,
  read(spec, reader) {
    const lanes = readLanes(spec, reader);
    requireGates(lanes, reader, [], 'Give it, or the whole race, a gate.');
    const summary = `the first of these ${lanes.length} lanes to pass is kept, and the others are stopped`;
    return { params: lanes, lanes, calls: countAgents(lanes), summary };
  },
  expanders: {
    race({ id, params, results }) {
      const racers = (params as LaneNode[]).map((each) => asRival(fedBy(each, results.keys())));
      return andThen(racers, { id: `${id}:winner`, expander: 'race-winner', requires: 'any', race: true });
    },
    'race-winner'({ results }) {
      const racers = [...results.keys()];
      const winner = racers.find((id) => faultOf(results.get(id)) === null);
      if (winner) return crown(results, winner, racers);
      return { drop: racers, fail: `no lane won: ${describeFaults(results, racers)}` };
    },
  },
};
