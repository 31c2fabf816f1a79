import { expect, test } from 'vitest';
import { parsePlan } from '../../../src/runtime/engine/plan/read-plan.ts';
import { EXPANDERS } from '../../../src/runtime/workflows/expanders.ts';

/** Takes one primitive through its expanders, with each agent's answer given by a function. */
function play(fields, answer) {
  const results = new Map();
  const lanes = [];
  const expand = ({ id, expander, params, needs = [] }) => {
    const given = new Map(needs.map((need) => [need, results.get(need)]));
    const expansion = EXPANDERS[expander]({ id, params, results: given });
    const last = expansion.nodes?.at(-1);
    for (const lane of expansion.nodes?.slice(0, -1) ?? []) {
      lanes.push(lane);
      results.set(lane.id, { status: 'succeeded', output: `by ${lane.id}`, error: null, value: answer(lane) });
    }
    return last ? expand(last) : expansion;
  };
  const [node] = parsePlan(JSON.stringify({ goal: 'g', nodes: [{ id: 'n', ...fields }] }), 'p').nodes;
  return { end: expand(node), lanes, worst: node.outline.calls };
}

test('group winners advance until one is left, within the worst case that was shown', () => {
  const scores = ({ schema }) =>
    schema && Object.fromEntries(schema.required.map((id) => [id, id === 'n.8' ? 90 : 50]));
  const { end, lanes, worst } = play({ prompt: 'Try.', tournament: { attempts: 10, judge: 'Best.' } }, scores);
  expect(lanes.slice(-3).map(({ schema }) => schema.required)).toEqual([
    ['n.1', 'n.4', 'n.8'],
    ['n.10'],
    ['n.8', 'n.10'],
  ]);
  expect(end).toMatchObject({ keep: ['n.8'], output: 'by n.8' });
  expect(lanes).toHaveLength(worst);
});

test("a judge's reason reaches the next level, and a judge that never agrees fails the escalation", () => {
  const fields = { prompt: 'Try.', escalation: { levels: [{ model: 'a' }, { model: 'b' }], judge: 'Short.' } };
  const strict = play(fields, () => ({ pass: false, reason: 'Too long.' }));
  expect(strict.lanes.find(({ id }) => id === 'n.2').prompt).toContain('Too long.');
  expect(strict.end).toEqual({ drop: ['n.1', 'n.2'], fail: expect.stringContaining('Too long.') });
  expect(strict.lanes).toHaveLength(strict.worst);

  const content = play(fields, () => ({ pass: true, reason: 'Short.' }));
  expect([content.end.keep, content.lanes.length]).toEqual([['n.1'], 2]);
});

test('an agent of a map is told its item, whether or not its prompt has a place for it', () => {
  const promptOf = (prompt) => play({ prompt, map: { items: ['$& {{key}}'] } }, () => null).lanes[0].prompt;
  expect(promptOf('Fix {{ item }} in {{template}}.')).toBe('Fix $& {{key}} in {{template}}.');
  expect(promptOf('Fix it.')).toBe('Fix it.\n\nYour item: $& {{key}}');
});
