import * as z from 'zod';
import { plainLine } from '../../base/text/plain-text.ts';
import { ID_PATTERN } from '../graph/check.ts';
import type { NodeResult } from '../graph/expander.ts';
import { id, lane, withoutBlanks } from '../graph/fields.ts';
import type { LaneNode } from '../graph/node.ts';
import { isRecord } from './items.ts';
import { countAgents, type Primitive } from './primitive.ts';
import { fedBy } from './steps.ts';

const MAX_BRANCHES = 8;

const schema = withoutBlanks(
  z.strictObject({
    by: id.describe('The node whose answer is a label.'),
    branches: z.record(z.string(), lane).describe('A lane for each label.'),
  }),
).describe('Runs the one branch that another node names.');

interface Params {
  readonly by: string;
  readonly branches: readonly { readonly label: string; readonly lane: LaneNode }[];
}

const fold = (label: string): string => label.trim().normalize().toLowerCase();

/** An agent's `label`, or else the last line of the output. */
function labelIn({ value, output }: NodeResult): string {
  return isRecord(value) ? String(value.label) : (output.trim().split('\n').at(-1) ?? '');
}

export const router: Primitive<z.output<typeof schema>> = {
  schema,
  read({ by, branches: written }, reader) {
    const labels = Object.keys(written);
    if (labels.length < 2 || labels.length > MAX_BRANCHES) {
      throw reader.refuse(['branches'], `takes 2 to ${MAX_BRANCHES}, and has ${labels.length}.`, 'Correct that field.');
    }
    const branches = Object.entries(written).map(([label, fields], index) => {
      const path = ['branches', label];
      if (!ID_PATTERN.test(label) || labels.map(fold).indexOf(fold(label)) < index) {
        const fix = 'Use letters, digits, "_", "." and "-", and labels that differ in more than letter case.';
        throw reader.refuse(path, 'cannot be a label here.', fix);
      }
      return { label, lane: reader.lane(fields, path, label) };
    });
    const lanes = branches.map((branch) => branch.lane);
    const answer = { type: 'object', properties: { label: { type: 'string', enum: labels } }, required: ['label'] };
    return {
      params: { by, branches } satisfies Params,
      lanes,
      calls: Math.min(1, countAgents(lanes)),
      summary: `the one of these lanes that ${by} names`,
      source: { id: by, path: ['by'], schema: answer },
    };
  },
  expanders: {
    router({ params, results }) {
      const { by, branches } = params as Params;
      const answer = results.get(by);
      if (answer?.status !== 'succeeded') return { fail: `${by} named no branch: ${answer?.error}` };
      const named = labelIn(answer);
      const branch = branches.find(({ label }) => fold(label) === fold(named));
      if (branch) return { nodes: [fedBy(branch.lane, results.keys())], result: branch.lane.id, trusted: true };
      const labels = branches.map(({ label }) => label).join(', ');
      return { fail: `${by} answered "${plainLine(named.slice(0, 100))}", which is none of: ${labels}` };
    },
  },
};
