import { expect, onTestFinished, test, vi } from 'vitest';
import type { Rejection } from '../../src/runtime/agents/agent.ts';
import { ProviderHealth, RouteQueue } from '../../src/runtime/agents/fallback/health.ts';
import { EventLog } from '../../src/runtime/base/event-log.ts';
import { sandbox } from '../support/test-sandbox.ts';

const route = (provider: string, model: string) => ({ provider, model, effort: null });
const [A, B, C] = [route('first', 'a'), route('first', 'b'), route('second', 'c')] as const;
const rejected = (rejection: Rejection, resetsAt?: number) =>
  ({ status: 'rejected', rejection, error: 'no', resetsAt }) as const;

/** Two connections to one log, as two processes have. */
function twoLanes() {
  const box = sandbox();
  const open = () => {
    const log = new EventLog();
    box.onDispose(() => log.close());
    return new ProviderHealth(log, 'hermes');
  };
  return [open(), open()] as const;
}

function orderFor(health: ProviderHealth): string {
  const queue = new RouteQueue([A, B, C], health);
  let order = '';
  while (!queue.isEmpty) order += queue.take().route.model;
  return order;
}

test('a rejected model goes last for other lanes, and an outage takes its whole provider with it', () => {
  const [one, other] = twoLanes();
  one.rejected(A, rejected('unknown-model'));
  expect(orderFor(other)).toBe('bca');
  one.rejected(A, rejected('outage'));
  expect(orderFor(other)).toBe('cab');
});

test('the lane that met an outage still tries the provider’s next model, and an answer clears the provider', () => {
  const [one, other] = twoLanes();
  const queue = new RouteQueue([A, B, C], one);
  one.rejected(queue.take().route, rejected('outage'));
  expect(queue.take()).toEqual({ route: B, skipped: [] });
  one.served(B);
  expect(orderFor(other)).toBe('bca');
  expect([A, B, C].map((each) => other.isProven(each))).toEqual([false, true, false]);
});

test('when every route is in trouble the chain is tried in its own order', () => {
  const [one, other] = twoLanes();
  for (const each of [C, B, A]) one.rejected(each, rejected('quota'));
  expect(orderFor(other)).toBe('abc');
});

test('a rejection is forgotten after a while, or when its limit resets', () => {
  const [one, other] = twoLanes();
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  one.rejected(A, rejected('outage'));
  one.rejected(B, rejected('quota', Date.now() + 600_000));
  vi.advanceTimersByTime(300_000);
  expect([other.troubleWith(A), other.troubleWith(B)?.rejection]).toEqual([null, 'quota']);
  vi.advanceTimersByTime(300_001);
  expect(orderFor(other)).toBe('abc');
});
