import * as z from 'zod';
import type { ExpanderInput, Expansion, NodeResult } from '../graph/expander.ts';
import { lane, several, text, withoutBlanks } from '../graph/fields.ts';
import type { AgentNode, LaneNode } from '../graph/node.ts';
import { isRecord } from './items.ts';
import { exhibit, judgeFor } from './judge.ts';
import { countAgents, type PlanReader, type Primitive, type ReadPrimitive, readLanes } from './primitive.ts';
import { andThen, asRival, crown, describeFaults, faultOf, fedBy, idsOf } from './steps.ts';

const MAX_ENTRIES = 32;

const schema = withoutBlanks(
  z.strictObject({
    attempts: z.number().int().min(2).max(MAX_ENTRIES).optional().describe("How often this node's own lane is tried."),
    entries: several(lane, 2, MAX_ENTRIES).optional().describe('Lanes that differ, in place of attempts.'),
    judge: text.optional().describe('The criterion by which a model scores each group.'),
    score: text.optional().describe("A command that prints a number for an entry's tree. The highest wins."),
    group: z.number().int().min(2).max(8).default(3).describe('Entries that a judge sees at once.'),
  }),
).describe('Tries several ways apart, and keeps the best.');

interface Contest {
  readonly id: string;
  readonly entries: readonly LaneNode[];
  readonly referee: LaneNode;
  readonly group: number;
}

interface Round extends Contest {
  readonly round: number;
  /** Each group of entries, with the nodes that scored them: one judge for all, or a command for each. */
  readonly heats: readonly (readonly (readonly [entry: string, scorer: string])[])[];
}

function judgesNeeded(entries: number, group: number): number {
  const heats = Math.ceil(entries / group);
  return heats > 1 ? heats + judgesNeeded(heats, group) : 1;
}

function read(
  { attempts, entries: listed, judge, score, group }: z.output<typeof schema>,
  reader: PlanReader,
): ReadPrimitive {
  if ((attempts === undefined) === (listed === undefined)) {
    throw reader.refuse([], 'takes either attempts or entries.', 'Give a number of attempts, or a list of lanes.');
  }
  if ((judge === undefined) === (score === undefined)) {
    throw reader.refuse([], 'takes either judge or score.', 'Give a criterion, or a command that prints a number.');
  }
  const { id } = reader;
  const entries = listed
    ? readLanes(listed, reader, ['entries'])
    : Array.from({ length: attempts ?? 0 }, (_, index) => reader.lane({}, [], String(index + 1)));
  const referee = score ? reader.command(score, ['score'], `${id}:score`) : judgeFor(id, reader.fill(judge ?? ''));
  return {
    params: { id, entries, referee, group } satisfies Contest,
    lanes: [...(listed ? entries : entries.slice(0, 1)), referee],
    calls: countAgents(entries) + (judge ? judgesNeeded(entries.length, group) : 0),
    summary: `${entries.length} ${listed ? 'entries' : 'attempts'} apart, of which the best is kept`,
  };
}

function judgeOf(referee: AgentNode, id: string, heat: readonly LaneNode[], input: ExpanderInput): AgentNode {
  const ask = 'Score each candidate from 0 to 100. Give 0 to one that is not acceptable.';
  const properties = Object.fromEntries(heat.map((entry) => [entry.id, { type: 'number', minimum: 0, maximum: 100 }]));
  return {
    ...referee,
    id,
    prompt: [referee.prompt, ask, ...heat.map((entry) => exhibit(entry, input))].join('\n\n'),
    schema: { type: 'object', properties, required: idsOf(heat) },
  };
}

function holdRound(contest: Contest, round: number, left: readonly string[], input: ExpanderInput): Expansion {
  const { id, entries, referee } = contest;
  const size = referee.kind === 'agent' ? contest.group : left.length;
  const lanes = entries.filter((entry) => left.includes(entry.id));
  const scorers = new Map<string, LaneNode>();
  const heats = Array.from({ length: Math.ceil(lanes.length / size) }, (_, index) => {
    const heat = lanes.slice(index * size, (index + 1) * size);
    const judge = referee.kind === 'agent' && judgeOf(referee, `${referee.id}-${round}-${index + 1}`, heat, input);
    return heat.map(({ id: entry }) => {
      const scorer = judge || { ...fedBy(referee, [entry]), id: `${entry}:score`, on: [entry], internal: true };
      scorers.set(scorer.id, scorer);
      return [entry, scorer.id] as const;
    });
  });
  return andThen([...scorers.values()], {
    id: `${id}:round-${round}`,
    expander: 'tournament-round',
    needs: [...left, ...scorers.keys()],
    params: { ...contest, round, heats } satisfies Round,
  });
}

/** Null when the entry was refused, or was given no score that can be read. */
function scoreOf(entry: string, scorer: NodeResult | undefined): number | null {
  if (scorer?.status !== 'succeeded') return null;
  if (isRecord(scorer.value)) return Number(scorer.value[entry]) || null;
  const line = scorer.output.trim().split('\n').at(-1);
  return line && Number.isFinite(Number(line)) ? Number(line) : null;
}

export const tournament: Primitive<z.output<typeof schema>> = {
  schema,
  read,
  expanders: {
    tournament({ id, params, results }) {
      const entries = (params as Contest).entries.map((entry) => asRival(fedBy(entry, results.keys())));
      return andThen(entries, { id: `${id}:field`, expander: 'tournament-field', params });
    },
    'tournament-field'(input) {
      const all = [...input.results.keys()];
      const left = all.filter((id) => faultOf(input.results.get(id)) === null);
      if (left.length > 0) return holdRound(input.params as Contest, 1, left, input);
      return { drop: all, fail: `no winner, as every entry failed: ${describeFaults(input.results, all)}` };
    },
    'tournament-round'(input) {
      const { round, heats, ...contest } = input.params as Round;
      const winners = heats.flatMap((heat) => {
        const scores = heat.map(([entry, scorer]) => scoreOf(entry, input.results.get(scorer)));
        const best = Math.max(...scores.filter((score) => score !== null));
        return heat[scores.indexOf(best)]?.[0] ?? [];
      });
      const [first, second] = winners;
      if (second) return holdRound(contest, round + 1, winners, input);
      if (first) return crown(input.results, first, idsOf(contest.entries));
      const error = [...input.results.values()].find((result) => result.error)?.error;
      const why = error ?? (contest.referee.kind === 'agent' ? 'the judge accepted no entry' : 'no score was a number');
      return { drop: idsOf(contest.entries), fail: `no winner: ${why}` };
    },
  },
};
