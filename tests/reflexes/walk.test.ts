// biome-ignore-all lint/suspicious/noThenProperty: it is the reflex file's own word
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { standingOf } from '../../src/runtime/reflexes/consent.ts';
import { Journal } from '../../src/runtime/reflexes/journal.ts';
import { perform } from '../../src/runtime/reflexes/perform.ts';
import { habits, sh } from './support.ts';

/** The walker's own logic, over a bare shell. The other tests walk through Hermes. */
function walker() {
  const setting = habits();
  const { box, queue, get } = setting;
  const replies: string[] = [];
  const hands = {
    async call({ args }) {
      const { stdout, status } = spawnSync('bash', ['-c', args.command], { cwd: box.project, encoding: 'utf8' });
      return JSON.stringify({ output: stdout, exit_code: status, error: null });
    },
    complete: async () => replies.shift() ?? '',
  };
  const walk = async (name, { inputs = {}, dry = false } = {}) =>
    (await perform(queue, get(name), { start: 'person', inputs, dry }, hands)).outcome;
  return { ...setting, replies, walk, has: (file) => existsSync(join(box.project, file)) };
}

test('branches, loops, JSON fields and used reflexes lead to one message', async () => {
  const { save, walk } = walker();
  save('greet', [{ end: 'hello {{who}}' }, { say: 'never' }], { inputs: { who: null } });
  save('all', [
    sh(`echo '{"open": 3}'`, { as: 'issues' }),
    { check: '{{issues.open}}', greater: 2, then: [{ say: 'many' }], else: [{ say: 'few' }] },
    sh('exit 7', { as: 'probe', else: [{ say: 'exit {{probe.exit_code}}' }] }),
    sh('echo ann; echo bo', { as: 'people' }),
    { each: '{{people}}', as: 'person', steps: [{ use: 'greet', with: { who: '{{person}}' } }] },
  ]);
  expect(await walk('all')).toMatchObject({ status: 'done', message: 'many\nexit 7\nhello ann\nhello bo', left: [] });
});

test('a step that names a tool as an older release did calls it by its name of today', async () => {
  const { queue, get, save } = habits();
  save('hint', [{ do: 'tip', as: 'out' }, { end: '{{out}}' }]);
  const call = async ({ tool }) =>
    JSON.stringify(tool === 'show_tip' ? { output: 'shown' } : { error: `Hermes has no tool named ${tool} here.` });
  const { outcome } = await perform(queue, get('hint'), { start: 'person', inputs: {}, dry: false }, { call });
  expect(outcome).toMatchObject({ status: 'done', message: 'shown' });
});

test('any value reaches a command as one argument, or the reflex hands back', async () => {
  const { save, walk } = walker();
  save('echo', [sh('echo [{{value}}]', { as: 'out' }), { end: '{{out}}' }], { inputs: { value: null } });
  const unit = fc.constantFrom("'", '"', '`id`', '$(id)', '$&', ' ', ';', '\\', '*', '{{out}}', '|', 'é');
  const property = fc.asyncProperty(fc.string({ unit }), async (value) => {
    expect((await walk('echo', { inputs: { value } })).message).toBe(`[${value}]`);
  });
  await fc.assert(property, { seed: 8, numRuns: 25 });
  for (const value of ['--help', 'a\nb', '../up'])
    expect((await walk('echo', { inputs: { value } })).cause).toBe('error');
  await expect(walk('echo', { inputs: { valeu: 'x' } })).rejects.toThrow('Did you mean "value"');
});

test('a failure or a spent budget hands back what is left, with the rest of a loop', async () => {
  const { save, walk, has } = walker();
  const loop = { each: '{{names}}', as: 'name', steps: [sh('mkdir {{name}}')] };
  save('twice', [sh('echo a; echo a; echo b', { as: 'names' }), loop, sh('touch last')]);
  const failed = await walk('twice');
  expect(failed).toMatchObject({ status: 'handed-back', cause: 'error', values: { name: 'a' } });
  expect(failed.left).toEqual([
    'do mkdir {{name}}',
    'each of 1 more → name: b',
    '  do mkdir {{name}}',
    'do touch last',
  ]);

  save('thrifty', [sh('touch one'), sh('touch two', { else: [] })], { budget: { calls: 1 } });
  expect(await walk('thrifty')).toMatchObject({ cause: 'budget', left: ['do touch two'] });
  expect(['one', 'two', 'b', 'last'].filter(has)).toEqual(['one']);
});

test('a dry run reads, lists the writes, and does not guess at their results', async () => {
  const { save, walk, has } = walker();
  const guess = { check: '{{made}}', empty: true, then: [{ say: 'guessed' }] };
  save('mixed', [sh('echo note', { as: 'name' }), sh('touch {{name}}', { as: 'made' }), guess]);
  expect(await walk('mixed', { dry: true })).toMatchObject({ wouldRun: ["touch 'note'"], cause: 'dry', message: '' });
  expect(has('note')).toBe(false);
});

test('`changed` starts from a baseline, and sees a change again until it was dealt with', async () => {
  const { box, save, walk } = walker();
  save('watch', [
    sh('cat state', { as: 'now' }),
    { check: '{{now}}', changed: true, then: [sh('cat ready'), { say: 'new' }] },
  ]);
  box.write({ state: 'a' });
  expect(await walk('watch')).toMatchObject({ status: 'done', message: '' });
  box.write({ state: 'b' });
  expect((await walk('watch')).cause).toBe('error');
  box.write({ ready: '' });
  expect([(await walk('watch')).message, (await walk('watch')).message]).toEqual(['new', '']);
});

test('a question counts only when two exact answers agree, whatever confidence is claimed', async () => {
  const { save, walk, replies } = walker();
  save('judge', [{ ask: 'Urgent?', about: 'text', then: [{ end: 'urgent' }], else: [{ end: 'calm' }] }]);
  replies.push('No.', 'no');
  expect((await walk('judge')).message).toBe('calm');
  for (const answers of [['yes', 'no'], ['yes, with confidence 0.99'], ['unsure']]) {
    replies.push(...answers);
    expect((await walk('judge')).cause).toBe('unsure');
  }
});

test('a trace keeps no input and no output, and a message keeps no secret', async () => {
  const { box, queue, get, save, walk } = walker();
  box.write({ private: `diary ghp_${'a1'.repeat(18)}` });
  save('peek', [sh('cat {{file}}', { as: 'text' }), { end: '{{text}}' }], { inputs: { file: null } });
  expect((await walk('peek', { inputs: { file: 'private' } })).message).toBe('diary [masked]');
  const traces = new Journal(queue.log, get('peek')).traces();
  expect(traces[0]?.steps.map(({ step, outcome }) => `${step}: ${outcome}`)).toEqual([
    'do cat {{file}}: ok',
    'end {{text}}: ok',
  ]);
  expect(JSON.stringify(queue.log.read({ prefix: '' }))).not.toMatch(/diary|ghp_|private/);
});

test('three errors in a row put a reflex to rest until a new yes, and a second walk at once is busy', async () => {
  const { queue, clock, get, save, allow, walk } = walker();
  save('flaky', [sh('false')]);
  allow('flaky');
  const both = await Promise.all([walk('flaky'), walk('flaky')]);
  expect(both.map(({ cause }) => cause)).toEqual(['error', 'busy']);
  await walk('flaky');
  expect(standingOf(queue, get('flaky'))).toBe('approved');
  expect((await walk('flaky')).reason).toContain('It rests');
  expect(standingOf(queue, get('flaky'))).toBe('resting');
  clock.ahead = 1000;
  allow('flaky');
  await walk('flaky');
  expect(standingOf(queue, get('flaky'))).toBe('approved');
});
