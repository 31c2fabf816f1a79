import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY_MS } from '../../../src/runtime/base/time.ts';
import { refuse, revise } from '../../../src/runtime/chat/inbox/decide.ts';
import { learnFromRuns } from '../../../src/runtime/chat/inbox/run-signals.ts';
import { retractRecord } from '../../../src/runtime/knowledge/memory/records/changes.ts';
import { REMEMBER_TOOL } from '../../../src/runtime/knowledge/memory/tool-schema.ts';
import { memoryBox } from './memory-box.ts';

const TOKEN = `ghp_${'a1B2c3D4'.repeat(4)}`;
const agentIn = (session: string) => ({ source: { by: 'agent', session } }) as const;

test('secrets are masked before anything is written and again at recall, and look-alikes pass', () => {
  const { box, queue, decider, propose, remember, pack, store } = memoryBox();
  const id = remember(`Deploy with ${TOKEN} against postgres://app:hunter2pass@db.internal/shop`);
  const other = propose('Something else').id;
  revise(queue, other, `Use ${TOKEN} for that`, decider);
  refuse(queue, other, { ...decider, reason: `it holds ${TOKEN}` });
  expect(() => propose(TOKEN)).toThrow('only a secret');
  const files = readdirSync(box.omhHome, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  const stored = files.map((each) => readFileSync(join(each.parentPath, each.name), 'latin1')).join();
  expect(stored).toContain('Deploy with [masked]');
  expect(stored).not.toMatch(/a1B2c3D4|hunter2pass/);

  const { path } = store().find(id);
  process.env.SHOP_API_KEY = 'plainlooking';
  writeFileSync(path, `${readFileSync(path, 'utf8')} or ${TOKEN} or plainlooking`);
  expect(pack('deploy').text).toMatch(/or \[masked\] or \[masked\]$/);

  const harmless = 'Commit 9fceb02d0ae598e95dc970b74767f19372d61af8 made the review risk-based';
  expect(propose(harmless).text).toBe(harmless);
});

test('what an agent repeats in ten sessions adds no card, and does not move the review date', () => {
  const { clock, queue, decider, propose, remember, pack, pending, store } = memoryBox();
  const id = remember('Orders are kept in PostgreSQL 15');
  const retracted = remember('The office is in Busan');
  retractRecord(store(), retracted, { now: clock.now, reason: null });
  refuse(queue, propose('Skip the linter on Fridays', agentIn('s')).id, decider);
  const before = readFileSync(store().find(id).path, 'utf8');

  for (let session = 0; session < 10; session++) {
    clock.now += 12 * DAY_MS;
    const echoes = [
      'orders are kept in postgresql 15.',
      'Remember: we keep the orders in Postgres 15',
      pack('orders').text ?? '',
      'You are Hermes Agent, an intelligent AI assistant. Orders are kept in PostgreSQL 15',
      'The office is in Busan',
      'Always skip the linter on Friday',
    ];
    const statuses = echoes.map((text) => propose(text, agentIn(`s${session}`)).status);
    expect(statuses).toEqual(['approved', 'approved', 'approved', 'approved', 'retracted', 'refused']);
  }
  expect(pending()).toEqual([]);
  expect(store().current.map(({ path }) => readFileSync(path, 'utf8'))).toEqual([before]);

  expect(propose('Orders are kept in PostgreSQL 16', agentIn('s')).status).toBe('pending');
  expect(propose('Skip the linter on Fridays').status).toBe('refused');
  expect(propose('Skip the linter on Fridays', { again: true }).status).toBe('pending');
});

test('a candidate that the agent rewords in another session rises above the rest', () => {
  const { propose, pending } = memoryBox();
  propose('Logs are in Loki', agentIn('s1'));
  propose('Tests need Docker running', agentIn('s1'));
  propose('The tests need a running Docker.', agentIn('s2'));
  expect(pending()).toEqual(['Tests need Docker running', 'Logs are in Loki']);
});

test('text that is empty, too long or hidden from the card is refused or cleaned', () => {
  const { propose } = memoryBox();
  expect(() => propose(' \n\x1b[31m ')).toThrow('no text');
  expect(() => propose('word '.repeat(300))).toThrow('the limit is 1000');
  expect(propose('Use\x1b[2J pnpm\u{e0041}\u200b\nhere').text).toBe('Use pnpm here');
});

test('a test that fails in two runs, and a correction that states a rule, become candidates once', async () => {
  const { box, queue, pending } = memoryBox();
  box.commit({ 'sum.test.mjs': "import test from 'node:test';\ntest('adds up', () => { throw new Error('no'); });\n" });
  const node = { id: 'touch', run: 'echo 1 > a.txt', writes: ['a.txt'], gate: 'node --test' };
  box.write({ [join(box.root, 'plan.json')]: JSON.stringify({ goal: 'Touch a file', nodes: [node] }) });
  const run = async () =>
    JSON.parse((await box.omh(['run', join(box.root, 'plan.json'), '--yes', '--json'])).stdout).id;

  await run();
  learnFromRuns(queue);
  expect(pending()).toEqual([]);
  const second = await run();
  const steer = (text: string) => ({ type: 'steered', node: 'touch', text });
  queue.log.append<{ type: string }>(`run:${second}`, steer('Look at line 3'), steer('Never edit files in dist'));
  learnFromRuns(queue);
  learnFromRuns(queue);
  expect(pending()).toEqual([
    'Never edit files in dist',
    'The test "adds up" has failed again and again under `node --test`.',
  ]);
});

test('the tool keeps to its share of every request', () => {
  expect(Buffer.byteLength(JSON.stringify({ type: 'function', function: REMEMBER_TOOL }))).toBeLessThanOrEqual(450);
});
