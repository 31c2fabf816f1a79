import { DEFAULT_DEFER_DAYS, defer } from '../../../runtime/chat/inbox/decide.ts';
import type { Invocation } from '../../command.ts';
import { decideCandidate } from './decisions.ts';
import { wholeNumber } from './whole-number.ts';

export function run(invocation: Invocation<{ reason: string; days: string }>): void {
  const days = wholeNumber('--days', invocation.flags.days ?? `${DEFAULT_DEFER_DAYS}`, 3650);
  decideCandidate(invocation, 'defer', (queue, id, decider) => defer(queue, id, decider, days));
}
