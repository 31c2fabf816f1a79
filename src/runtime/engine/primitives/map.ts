import * as z from 'zod';
import { InputError } from '../../base/errors.ts';
import type { Expander } from '../graph/expander.ts';
import { id, lane, several, text, withoutBlanks } from '../graph/fields.ts';
import type { LaneNode } from '../graph/node.ts';
import { fillLane, placeholdersIn, type Values } from '../graph/placeholders.ts';
import { isRecord, type Keyed, keyItems, LIST_SCHEMA, listedBy } from './items.ts';
import { countAgents, type PlanReader, type Primitive, type ReadPrimitive, readLanes } from './primitive.ts';
import { andThen, fedBy, idsOf, type Slots } from './steps.ts';

const DEFAULT_MAX = 64;
const MOST_ITEMS = 1000;

const list = z.strictObject({
  over: id.optional().describe('The node that lists the items: as a JSON array, or one a line.'),
  items: z.array(z.unknown()).max(MOST_ITEMS).optional().describe('The items themselves.'),
  key: text.optional().describe('The field that names an item.'),
  max: z.number().int().min(1).max(MOST_ITEMS).optional().describe(`More items fail it. Default: ${DEFAULT_MAX}.`),
});
const mapSchema = withoutBlanks(list).describe("Runs this node's prompt or command once for each item.");
const pipelineSchema = withoutBlanks(list.extend({ stages: several(lane, 2, 8) })).describe(
  'Takes each item through the stages, at its own pace.',
);

type List = z.output<typeof list>;

interface Params extends List {
  readonly max: number;
  readonly stages: readonly LaneNode[];
}

function readList(
  { over, items: written, key, max }: List,
  stages: readonly LaneNode[],
  reader: PlanReader,
): ReadPrimitive {
  const items = written?.map((item) => (typeof item === 'string' ? reader.fill(item) : item));
  if ((over === undefined) === (items === undefined)) {
    throw reader.refuse([], 'takes either over or items.', 'Name the node that lists the items, or write them out.');
  }
  const params: Params = { over, items, key, max: max ?? items?.length ?? DEFAULT_MAX, stages };
  let most = params.max;
  try {
    if (items) most = lanesFor(items, params).length;
  } catch (error) {
    throw error instanceof InputError ? reader.refuse(['items'], error.message, error.fix) : error;
  }
  const each = items ? `each of ${JSON.stringify(items)}` : `each of up to ${most} items that ${over} lists`;
  return {
    params,
    lanes: stages,
    calls: most * countAgents(stages),
    summary: `for ${each}, ${stages.length > 1 ? 'these stages in turn' : 'this lane'}`,
    source: over === undefined ? undefined : { id: over, path: ['over'], schema: LIST_SCHEMA },
  };
}

/** For each item, its lanes. A list that is too long is refused whole, since a cut would hide the rest. */
function lanesFor(items: readonly unknown[], { key, max, stages }: Params): LaneNode[][] {
  const keyed = keyItems(items, key);
  if (keyed.length > max) {
    throw new InputError(`there are ${keyed.length} items, and max is ${max}.`, 'Narrow the list, or raise `max`.');
  }
  return keyed.map((each) => stages.map((stage) => laneFor(stage, each)));
}

function laneFor(stage: LaneNode, { key, item }: Keyed): LaneNode {
  const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
  const fields = Object.entries(isRecord(item) ? item : {}).map(([name, value]) => [`item.${name}`, asText(value)]);
  const values: Values = new Map([['key', key], ['item', asText(item)], ...(fields as [string, string][])]);
  const toldOfIt = stage.kind !== 'agent' || /\{\{\s*item\b/.test(stage.prompt);
  const told = toldOfIt ? stage : { ...stage, prompt: `${stage.prompt}\n\nYour item: {{item}}` };
  const lane = fillLane(told, values, 'OMH_');
  const absent = placeholdersIn(JSON.stringify(stage)).find((name) => name.startsWith('item.') && !values.has(name));
  if (absent) throw new InputError(`the item ${key} has nothing for {{${absent}}}.`, 'Give every item that field.');
  return { ...lane, id: stage.id.replace('{{key}}', key) };
}

const expandList: Expander = ({ id, params, results }) => {
  const { over = '', items } = params as Params;
  const lister = results.get(over);
  if (lister && lister.status !== 'succeeded') return { fail: `${over} listed nothing: ${lister.error}` };
  const others = [...results.keys()].filter((need) => need !== over);
  const rows = lanesFor(lister ? listedBy(over, lister) : (items ?? []), params as Params).map((lanes) =>
    lanes.map((each, stage) => (stage === 0 ? fedBy(each, others) : { ...each, needs: [lanes[stage - 1]?.id ?? ''] })),
  );
  const slots: Slots = { slots: rows.map(idsOf) };
  return andThen(rows.flat(), { id: `${id}:gather`, expander: 'gather-slots', params: slots });
};

export const map: Primitive<List> = {
  schema: mapSchema,
  read: (spec, reader) => readList(spec, [reader.lane({}, [], '{{key}}')], reader),
  expanders: { map: expandList },
};

export const pipeline: Primitive<z.output<typeof pipelineSchema>> = {
  schema: pipelineSchema,
  read: (spec, reader) => readList(spec, readLanes(spec.stages, reader, ['stages'], '{{key}}.'), reader),
  expanders: { pipeline: expandList },
};
