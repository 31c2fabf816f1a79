import type { z } from 'zod';
import { laneWith, several, text } from '../graph/fields.ts';
import type { LaneNode } from '../graph/node.ts';
import { countAgents, type PlanReader, type Primitive, type ReadPrimitive, readLanes } from './primitive.ts';
import { andThen, asRival, describeFaults, fedBy, idsOf } from './steps.ts';

const schema = several(
  laneWith({ undo: text.optional().describe('The command that takes this step back.') }),
  2,
  16,
).describe('Runs the steps in order. When one fails, those before it are undone in reverse.');

interface Saga {
  readonly id: string;
  readonly steps: readonly LaneNode[];
  /** One for each step; null where leaving the merge is all that there is to undo. */
  readonly undos: readonly (LaneNode | null)[];
}

function read(spec: z.output<typeof schema>, reader: PlanReader): ReadPrimitive {
  const steps = readLanes(
    spec.map(({ undo: _, ...fields }) => fields),
    reader,
  );
  const undos = steps.map((step, index) => {
    const undo = spec[index]?.undo;
    if (undo) return { ...reader.command(undo, [index, 'undo'], `${step.id}:undo`), writes: step.writes };
    if (step.kind === 'agent' || index === steps.length - 1) return null;
    throw reader.refuse([index], 'has no undo.', 'Give it the command that takes it back, or `undo: true` for none.');
  });
  return {
    params: { id: reader.id, steps, undos } satisfies Saga,
    lanes: steps.flatMap((step, index) => [step, undos[index] ?? []].flat()),
    calls: countAgents(steps),
    summary: 'these steps in order; if one fails, the undos of those before it, in reverse',
    // The steps before a failed one are undone, so it cannot be tried again without them.
    whole: true,
  };
}

export const saga: Primitive<z.output<typeof schema>> = {
  schema,
  read,
  expanders: {
    saga({ id, params, results }) {
      const steps = (params as Saga).steps.map((step, index, all) =>
        index === 0 ? fedBy(step, results.keys()) : { ...step, needs: idsOf(all.slice(index - 1, index)) },
      );
      return andThen(steps, { id: `${id}:settle`, expander: 'saga-settle', params });
    },
    'saga-settle'({ params, results }) {
      const { id, steps, undos } = params as Saga;
      const ids = idsOf(steps);
      const failed = ids.findIndex((step) => results.get(step)?.status !== 'succeeded');
      if (failed < 0) return { output: results.get(ids.at(-1) ?? '')?.output };

      const undoing: LaneNode[] = [];
      for (const [index, step] of [...ids.slice(0, failed).entries()].reverse()) {
        const undo = undos[index];
        if (undo) undoing.push({ ...asRival(fedBy(undo, [step, ...idsOf(undoing.slice(-1))])), on: [step] });
      }
      const cause = describeFaults(results, ids.slice(failed, failed + 1));
      return { ...andThen(undoing, { id: `${id}:undone`, expander: 'saga-undone', params: cause }), drop: ids };
    },
    'saga-undone'({ params: cause, results }) {
      const stuck = [...results].filter(([, { status }]) => status !== 'succeeded').map(([id]) => id);
      if (stuck.length === 0) return { fail: `rolled back after ${cause}` };
      return { fail: `only partly rolled back after ${cause}. These undos failed: ${describeFaults(results, stuck)}` };
    },
  },
};
