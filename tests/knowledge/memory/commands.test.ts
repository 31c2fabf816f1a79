import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { approve, refuse } from '../../../src/runtime/chat/inbox/decide.ts';
import { statusOf } from '../../../src/runtime/knowledge/inbox/candidate.ts';
import { openOmh } from '../../support/terminal.ts';
import { memoryBox } from './memory-box.ts';

test('a fact is added, approved, found, corrected, traced and retracted from the shell', async () => {
  const { json, recall } = memoryBox();
  const { id, status } = await json('add', 'Orders are kept in PostgreSQL');
  expect([status, recall('postgres')]).toEqual(['pending', []]);
  expect(await json('approve', id, '--reason', 'checked')).toMatchObject({ id, status: 'approved' });
  expect(await json('recall', 'postgres')).toMatchObject({ records: [{ id, text: 'Orders are kept in PostgreSQL' }] });
  await json('correct', id, 'Orders are kept in MySQL');
  await json('retract', id, '--reason', 'moved');
  expect(recall('orders')).toEqual([]);
  expect((await json('trace', id)).history.map((line: string) => line.slice(11))).toEqual([
    'proposed',
    'approved: checked',
    'corrected from “Orders are kept in PostgreSQL”',
    'retracted: moved',
  ]);
});

test("an agent's shell changes nothing, and bad input exits 2", async () => {
  const { box, propose, remember, pending, recall } = memoryBox();
  const [waiting, record] = [propose('Use pnpm here').id, remember('Logs are in Loki')];
  const exitOf = async (words: string[], env = {}) => (await box.omh(['memory', ...words], { env })).exitCode;
  const asAgent = [
    ['approve', waiting],
    ['confirm', record],
    ['edit', record, 'Logs are gone'],
  ];
  expect(await Promise.all(asAgent.map((words) => exitOf(words, { OMH_AGENT: '1' })))).toEqual([1, 1, 1]);
  const bad = [
    ['approve', '../nothing'],
    ['add', ' '],
    ['defer', waiting, '--days', '0'],
  ];
  expect(await Promise.all(bad.map((words) => exitOf(words)))).toEqual([2, 2, 2]);
  expect([pending(), recall('logs')]).toEqual([['Use pnpm here'], ['Logs are in Loki']]);
});

test('two approvals and an edit by hand at once all survive, beside a damaged record', async () => {
  const { box, propose, remember, store } = memoryBox();
  const edited = remember('Logs are in Loki');
  const { path } = store().find(edited);
  writeFileSync(store().pathOf('project', 'broken'), '{{{');
  const approvals = ['Use pnpm here', 'Deploy on Tuesdays'].map((text) =>
    box.omh(['memory', 'approve', propose(text).id]),
  );
  writeFileSync(path, readFileSync(path, 'utf8').replace('Loki', 'Splunk'));
  await Promise.all(approvals);
  const { stdout, stderr, exitCode } = await box.omh(['memory', 'list']);
  for (const text of ['Use pnpm here', 'Deploy on Tuesdays', 'Logs are in Splunk'])
    expect(stdout).toContain(`active     ${text}`);
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining('broken.md')]);
});

/** Loaded into omh, it kills the process at its nth step of writing a file. */
const KILLER = `
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
let left = Number(process.env.KILL_AT);
const step = () => --left === 0 && process.kill(process.pid, 'SIGKILL');
const { writeFileSync, renameSync } = fs;
fs.writeFileSync = (file, content) => { writeFileSync(file, content.slice(0, 20)); step(); writeFileSync(file, content.slice(20)); };
fs.renameSync = (from, to) => { step(); renameSync(from, to); step(); };
syncBuiltinESMExports();
`;

test('killed at each step of an approval, omh keeps every record, and either the old fact or the new', async () => {
  const { box, clock, queue, decider, propose, remember, recall, store } = memoryBox();
  const killer = join(box.root, 'killer.mjs');
  writeFileSync(killer, KILLER);
  remember('Logs are in Loki');
  const fact = (step: number) => `The API listens on port ${8000 + step}`;
  remember(fact(0));

  const survivors: string[] = [];
  for (let step = 1; ; step++) {
    const { id } = propose(fact(step));
    const env = { NODE_OPTIONS: `--import=${pathToFileURL(killer)}`, KILL_AT: `${step}` };
    const { signal } = await box.omh(['memory', 'approve', id], { env });
    const [kept, ...rest] = store().current.flatMap(({ text }) => (text.includes('port') ? text : []));
    expect([rest, store().damaged, recall('logs')]).toEqual([[], [], ['Logs are in Loki']]);
    expect([fact(step - 1), fact(step)]).toContain(kept);
    if (!signal) break;
    survivors.push(kept === fact(step) ? 'new' : 'old');
    if (kept === fact(step)) expect(() => refuse(queue, id, decider)).toThrow('is in force');
    clock.now = Date.now();
    approve(queue, id, decider);
    expect(recall('port')).toEqual([fact(step)]);
  }
  expect(survivors).toEqual(['old', 'old', 'new', 'new', 'new', 'new']);
});

test('one key settles each card, and the reason is kept', async () => {
  const { box, queue, propose, remember, recall } = memoryBox();
  remember('Use npm here');
  const long = `Deploys ${'go through a long and careful review '.repeat(4)}first`;
  const ids = ['Use pnpm here', 'Logs are in Loky', long, 'Lunch is at noon'].map((text) => propose(text).id);
  const screen = openOmh(box, ['memory'], { cols: 80, rows: 24 });
  await screen.waitFor(/Use pnpm here[\s\S]*retires it: Use npm here[\s\S]*From you[\s\S]*y remember.*esc/);
  const steps = [
    ['y', 'Logs are in Loky'],
    ['e', 'Loky|'],
    ['\x7fi\r', 'It still waits'],
    ['y', 'review first'],
    ['w', 'Reason: |'],
    ['too vague\r', 'Your reason: too vague'],
    ['n', 'Lunch is at noon'],
  ] as const;
  for (const [keys, shown] of steps) {
    screen.press(keys);
    await screen.waitFor(shown);
  }
  screen.press('d');
  expect((await screen.exited).exitCode).toBe(0);

  expect(ids.map((id) => statusOf(queue.find(id), Date.now()))).toEqual([
    'approved',
    'approved',
    'refused',
    'deferred',
  ]);
  expect(queue.find(ids[2] ?? '').decisions).toMatchObject([{ reason: 'too vague' }]);
  expect([recall('npm'), recall('logs')]).toEqual([['Use pnpm here'], ['Logs are in Loki']]);
});
