// The primitives on command lanes, with no Hermes to be found.
import { expect, test } from 'vitest';
import { packagePath } from '../../../src/runtime/base/paths.ts';
import { isRunning, project } from '../support.ts';

const NO_HERMES = { env: { OMH_HERMES: '/absent/hermes' } };
const VOCABULARY = packagePath('tests', 'fixtures', 'primitives', 'vocabulary.yaml');

test('every primitive runs without a model, even with --verify, and acceptance shows each command', async () => {
  const box = project();
  const run = await box.json(['run', VOCABULARY, '--yes', '--verify'], NO_HERMES);
  expect(run).toMatchObject({ status: 'verified', review: null, cost: { usd: 0 } });
  for (const command of ['"out/$OMH_KEY.txt"', 'exit 3', 'cat best.txt', 'echo wrong', 'echo never', 'rm step.txt']) {
    expect(run.stderr.split('\nRun ')[0]).toContain(command);
  }
  expect(box.git('diff', '--name-only', box.base, run.branch).split('\n')).toEqual(
    'best.txt first.txt ladder.txt out/a.txt out/b.txt step.txt x.size y.size'.split(' '),
  );
  expect(box.git('show', `${run.branch}:first.txt`)).toBe('good');
  // A tie goes to the first, and an entry that failed cannot win whatever it would score.
  expect(run.evidence).toMatchObject({ 'best.2': 'verified', 'best.3': 'reported', 'best.4': 'failed' });
  expect(
    Object.keys(run.node)
      .filter((id) => /^(way|ladder)\./.test(id))
      .sort(),
  ).toEqual(['ladder.1', 'ladder.2', 'way.bugfix']);

  const inputs = JSON.parse(run.node.report.output);
  const slots = (id) => JSON.parse(inputs[id].output).map(({ id, status, output }) => [id, status, output]);
  expect(slots('each').map(([id]) => id)).toEqual(['each.a', 'each.b']);
  expect(slots('both')).toEqual([
    ['both.1', 'succeeded', 'one\n'],
    ['both.shaky', 'failed', ''],
  ]);
  expect(slots('belt')).toEqual([
    ['belt.x.show', 'succeeded', '1\n'],
    ['belt.y.show', 'succeeded', '2\n'],
  ]);
  expect([inputs.way.output, inputs.steps.output]).toEqual(['right\n', '1\n']);
});

test('no primitive reports done when it is not, and each says why', async () => {
  const box = project();
  const failing = { run: 'echo BOOM >&2; exit 1' };
  const nodes = [
    { id: 'three', run: `echo '["a", "b", "c"]'` },
    { id: 'torn', run: `printf '["a", "b'` },
    { id: 'wide', run: `echo '**'` },
    { id: 'up', run: 'echo ../x' },
    { id: 'broken', ...failing, optional: true },
    { id: 'none', run: 'true' },
    { id: 'label', run: 'echo not a bug' },
    { id: 'empty', map: { over: 'none' }, run: 'false' },
    { id: 'long', map: { over: 'three', max: 2 }, run: 'true' },
    { id: 'garbage', map: { over: 'torn' }, run: 'true' },
    { id: 'greedy', map: { over: 'wide' }, run: 'true', writes: ['g/{{item}}'] },
    { id: 'outside', map: { over: 'up' }, run: 'true', writes: ['o/{{item}}'] },
    { id: 'unlisted', map: { over: 'broken' }, requires: 0, run: 'true' },
    { id: 'all', map: { items: [1, 2] }, ...failing },
    { id: 'sneaky', map: { items: [1] }, run: 'touch stray' },
    { id: 'tolerant', parallel: [failing, failing].map((lane) => ({ ...lane, optional: true })) },
    { id: 'belt', pipeline: { items: ['a', 'b'], stages: [{ run: 'test $OMH_ITEM = b' }, { run: 'true' }] } },
    { id: 'way', router: { by: 'label', branches: { bug: failing, feature: failing } } },
    { id: 'unscored', run: 'true', tournament: { attempts: 2, score: 'echo splendid' } },
    { id: 'walkover', ...failing, tournament: { attempts: 2, score: 'echo 1' } },
    { id: 'dead', race: [failing, { run: 'true', gate: 'false' }] },
    { id: 'hollow', race: [failing, { run: 'true', gate: 'false || true' }] },
    { id: 'ladder', escalation: { levels: [{ run: 'false' }, failing] } },
  ];
  const run = await box.run({ gate: 'true', nodes }, [], NO_HERMES);
  const why = {
    long: /3 items, and max is 2/,
    garbage: /torn gave no list/,
    greedy: /would widen the scope/,
    outside: /outside the repository/,
    unlisted: /broken listed nothing.*BOOM/,
    all: /2 of 2 failed: all\.1 \(.*BOOM/,
    sneaky: /stray/,
    tolerant: /2 of 2 failed/,
    belt: /1 of 2 failed: belt\.a\.1/,
    way: /"not a bug", which is none of: bug, feature/,
    unscored: /no winner: no score was a number/,
    walkover: /no winner.*BOOM/,
    dead: /dead\.1 failed, dead\.2 failed/,
    hollow: /no lane won.*masked/,
    ladder: /none of the 2 levels.*BOOM/,
  };
  expect(run.exitCode).toBe(1);
  for (const [id, reason] of Object.entries(why)) {
    expect(run.node[id], id).toMatchObject({ evidence: 'failed', reason: expect.stringMatching(reason) });
  }
  expect(run.evidence).toMatchObject({ empty: 'reported', 'belt.a.2': 'not_run', 'belt.b.2': 'reported' });
});

test('a saga undoes in reverse, goes on past an undo that fails, and a retry starts it from the first step', async () => {
  const box = project();
  const note = (word) => `echo ${word} >> ${box.outside('notes')}`;
  const saga = [
    { run: `${note('do1')}; touch a`, writes: ['a'], undo: `rm a && ${note('undo1')}` },
    { run: note('do2'), undo: `${note('undo2')}; exit 7` },
    { run: `${note('do3')}; echo TICKET`, undo: `grep -q TICKET "$OMH_INPUTS" && ${note('undo3')}` },
    { run: `test -e ${box.outside('ready')}`, undo: note('undo4') },
  ];
  const run = await box.run({ gate: 'test -e a', nodes: [{ id: 's', saga }] });
  expect(run).toMatchObject({ status: 'failed', branch: null });
  expect(run.reason).toMatch(/only partly rolled back after s\.4 .*s\.2:undo \(.*code 7/);
  box.signal('ready');
  expect((await box.json(['retry', run.id, 's.4'])).status).toBe('verified');
  expect(box.read('notes').trim().split('\n').join(' ')).toBe('do1 do2 do3 undo3 undo2 undo1 do1 do2 do3');
});

test("a race ends its losers' processes, and a primitive keeps its place among lanes that write the same file", async () => {
  const box = project();
  const race = [
    { run: `echo slow > f; echo $$ > ${box.outside('pid')}; ${box.until('never')}` },
    { run: `${box.until('pid')}; echo fast > f` },
  ];
  const nodes = [
    { id: 'r', writes: ['f'], race },
    { id: 'later', run: 'echo later >> f', writes: ['f'] },
  ];
  const run = await box.run({ gate: 'true', nodes });
  expect(run).toMatchObject({ status: 'verified', evidence: { 'r.1': 'cancelled' } });
  expect(box.git('show', `${run.branch}:f`)).toBe('fast\nlater');
  expect(isRunning(await box.written('pid'))).toBe(false);
});

test("a map's items stay text, share the run's limit, and after a crash only the unfinished ones run", async () => {
  const box = project();
  const items = [`a $(touch ${box.outside('injected')})`, "b'; exit 1", 'c'];
  const seen = box.outside('seen');
  const each = `echo "$OMH_ITEM" >> ${seen}; if [ "$OMH_ITEM" = c ]; then echo >> ${box.outside('at-c')}; ${box.until('go')}; fi`;
  box.write({ [box.outside('items')]: JSON.stringify(items.map((text, n) => ({ text, n }))) });
  const nodes = [
    { id: 'list', run: `echo listed >> ${seen}; cat ${box.outside('items')}` },
    { id: 'm', map: { over: 'list', key: 'n' }, run: each.replaceAll('$OMH_ITEM', '$OMH_ITEM_TEXT') },
  ];
  const { id } = await box.run({ gate: 'true', limits: { parallel: 1 }, nodes }, ['--detach']);
  await box.written('at-c');
  process.kill((await box.json(['show', id])).pid, 'SIGKILL');
  await expect.poll(async () => (await box.json(['show', id])).status).toBe('interrupted');
  box.signal('go');
  expect((await box.json(['resume', id])).status).toBe('verified');
  expect(box.read('seen').trim().split('\n')).toEqual(['listed', ...items, 'c']);
});
