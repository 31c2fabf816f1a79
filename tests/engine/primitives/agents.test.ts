// The primitives whose point is a model, on real Hermes.
import { expect, test } from 'vitest';
import { fenced, project, rewrite } from '../support.ts';

const entries = (...words) => words.map((word) => ({ run: `echo ${word} > f` }));

test('a single call lists from all of its input, a judge compares real diffs, and an escalation passes the red gate on to a stronger model', async () => {
  const box = project();
  const model = await box.model(({ prompt, model, step }) => {
    if (prompt.startsWith('LIST')) return fenced({ items: prompt.includes('\n5000\n') ? ['x y'] : [] });
    if (prompt.startsWith('Judge')) return fenced({ 't.1': 40, 't.2': prompt.includes('+beta') ? 90 : 0 });
    const content = model === 'strong' && prompt.includes('sloppy') ? 'careful\n' : 'sloppy\n';
    return step === 0 ? rewrite('g', content) : { text: 'Done. All tests pass.' };
  });
  const levels = [{ model: 'weak' }, { model: 'strong' }];
  const nodes = [
    { id: 'long', run: 'seq 5000' },
    { id: 'list', prompt: 'LIST them.', tools: false, needs: ['long'] },
    { id: 'm', map: { over: 'list' }, run: 'echo "$OMH_ITEM"' },
    { id: 't', writes: ['f'], tournament: { entries: entries('alpha', 'beta'), judge: 'The later letter.' } },
    { id: 'e', prompt: 'Write g.', writes: ['g'], gate: 'cat g; grep -q careful g', escalation: { levels } },
  ];
  const run = await box.run({ gate: 'grep beta f && grep careful g', limits: { repairs: 0 }, nodes });
  expect(run).toMatchObject({ status: 'verified', review: null, evidence: { 'e.1': 'failed', 'e.2': 'verified' } });
  expect(run.node['m.x-y'].output).toBe('x y\n');
  expect(run.stderr).toMatch(/○ e\.2\n.*\n +route +hermes · \S+ · strong/);
  const toolless = model.requests.filter(({ prompt }) => /^(LIST|Judge)/.test(prompt));
  expect(toolless.map(({ tools }) => tools)).toEqual([[], []]);
});

test('prose for a list, an invented label, a judge that accepts nothing and one that says "false" all fail', async () => {
  const box = project();
  await box.model(({ prompt }) => {
    if (prompt.startsWith('LIST')) return { text: 'Sure! Here are some files:\na.ts\nb.ts' };
    if (prompt.startsWith('SORT')) return fenced({ label: 'bugs' });
    return fenced(prompt.includes('Score each') ? { 't.1': 0, 't.2': 0 } : { pass: 'false', reason: 'No.' });
  });
  const nodes = [
    { id: 'list', prompt: 'LIST them.', tools: false },
    { id: 'sort', prompt: 'SORT it.', tools: false },
    { id: 'm', map: { over: 'list' }, run: 'true' },
    { id: 'r', router: { by: 'sort', branches: { bug: {}, feature: {} } }, run: 'true' },
    { id: 't', writes: ['f'], tournament: { entries: entries('alpha', 'beta'), judge: 'Any.' } },
    { id: 'e', escalation: { levels: [{ run: 'false' }, { run: 'echo I succeeded' }], judge: 'Any.' } },
  ];
  const run = await box.run({ gate: 'true', limits: { repairs: 0 }, nodes });
  expect(run).toMatchObject({ status: 'failed', branch: null });
  expect(run.evidence).toMatchObject({ list: 'failed', sort: 'failed', m: 'not_run', r: 'not_run' });
  expect(run.node.t.reason).toBe('no winner: the judge accepted no entry');
  expect(run.node.e.reason).toMatch(/none of the 2 levels.*no ruling.*does not fit the schema/);
});
