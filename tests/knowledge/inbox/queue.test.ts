import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { personAtKeys } from '../../../src/runtime/base/consent.ts';
import { EventLog } from '../../../src/runtime/base/event-log.ts';

import { DAY_MS } from '../../../src/runtime/base/time.ts';
import { approve, cardOf, defer, refuse, revise } from '../../../src/runtime/chat/inbox/decide.ts';
import type { Candidate } from '../../../src/runtime/knowledge/inbox/candidate.ts';
import { Inbox } from '../../../src/runtime/knowledge/inbox/queue.ts';
import { watchReviews } from '../../../src/runtime/knowledge/inbox/watch.ts';
import { proposeTerm } from '../../../src/runtime/knowledge/memory/term-reviewer.ts';
import { readTerms } from '../../../src/runtime/knowledge/memory/terms.ts';
import { sandbox } from '../../support/test-sandbox.ts';

function open() {
  const box = sandbox();
  const { project } = box;
  const clock = { now: Date.now() };
  const queue = new Inbox(new EventLog(), () => clock.now);
  onTestFinished(() => queue.log.close());
  const propose = (name: string, session = 's1') =>
    proposeTerm(queue, project, { name, aliases: [], meaning: `what ${name} means` }, { by: 'agent', session })
      .candidate;
  const pending = () => queue.pending(project).map(({ id }) => id);
  return { box, project, clock, queue, propose, pending, decider: { person: personAtKeys(), cwd: project } };
}

test('what recurs across sessions rises, and what does not expires', () => {
  const { clock, propose, pending } = open();
  const once = propose('ledger');
  const often = propose('tenant');
  clock.now += 20 * DAY_MS;
  propose('ledger');
  propose('tenant', 's2');
  expect(pending()).toEqual([often.id, once.id]);
  clock.now += 11 * DAY_MS;
  expect(pending()).toEqual([often.id]);
  propose('ledger', 's3');
  expect(pending()).toContain(once.id);
});

test('a deferred candidate comes back, a refused one does not, and the reason is kept', () => {
  const { clock, queue, propose, pending, decider } = open();
  const [later, never] = [propose('ledger'), propose('tenant')];
  defer(queue, later.id, decider);
  refuse(queue, never.id, { ...decider, reason: 'we say customer' });
  propose('tenant', 's2');
  expect(pending()).toEqual([]);
  clock.now += 8 * DAY_MS;
  expect(pending()).toEqual([later.id]);
  expect(queue.find(never.id).decisions).toMatchObject([{ verdict: 'refused', reason: 'we say customer' }]);
  expect(() => approve(queue, never.id, decider)).toThrow('was refused');
});

test('a yes holds for the content that was shown, until it is withdrawn', () => {
  const { project, queue, propose, decider } = open();
  const original = propose('ledger');
  const shown = cardOf(queue, original, project);
  revise(queue, original.id, 'the list of all payments', decider);
  expect(() => approve(queue, original.id, { ...decider, shown })).toThrow('changed while it was shown');
  expect(readTerms(project)).toEqual([]);

  approve(queue, original.id, decider);
  expect(readTerms(project)).toEqual([{ name: 'ledger', aliases: [], meaning: 'the list of all payments' }]);
  expect([queue.hasConsent(queue.find(original.id)), queue.hasConsent(original)]).toEqual([true, false]);
  queue.withdraw(original.id, 'rests');
  expect(queue.hasConsent(queue.find(original.id))).toBe(false);
});

test('in an agent’s environment a command cannot decide, and a key can', async () => {
  const { box, queue, propose, pending, decider } = open();
  const { id } = propose('ledger');
  process.env.OMH_AGENT = '1';
  for (const words of [
    ['approve', id],
    ['refuse', id],
    ['defer', id],
    ['edit', id, 'other words'],
  ]) {
    expect((await box.omh(['memory', ...words], { env: { OMH_AGENT: '1' } })).stderr).toContain('Only a person');
  }
  expect(pending()).toEqual([id]);
  approve(queue, id, decider);
  expect(pending()).toEqual([]);
});

test('a watcher hears of each change to its own project', async () => {
  const { project, queue, propose, decider } = open();
  const heard: (readonly Candidate[])[] = [];
  onTestFinished(watchReviews(project, (pending) => heard.push(pending)));
  expect(heard.at(-1)).toEqual([]);
  proposeTerm(queue, `${project}-other`, { name: 'x', aliases: [], meaning: 'y' }, { by: 'user', session: null });
  const { id } = propose('ledger');
  await vi.waitFor(() => expect(heard.at(-1)).toMatchObject([{ id }]), 10_000);
  approve(queue, id, decider);
  await vi.waitFor(() => expect(heard.at(-1)).toEqual([]), 10_000);
});

test('events of format 1 open, and their candidate can be approved', () => {
  const { project, queue, decider } = open();
  queue.log.append('reviews:1', ...JSON.parse(readFileSync('tests/fixtures/review/events-1.json', 'utf8')));
  expect(queue.all(project)).toMatchObject([
    {
      text: 'Use pnpm',
      sessions: ['s1', 's2'],
      drafts: [{ text: 'Use npm' }],
      decisions: [{ reason: 'ask the team' }],
    },
  ]);
  expect(approve(queue, 'm4kq7c2x', decider)).toBe('Remembered m4kq7c2x.');
});
