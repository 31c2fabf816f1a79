import { revise } from '../../../runtime/chat/inbox/decide.ts';
import { isOpen, statusOf } from '../../../runtime/knowledge/inbox/candidate.ts';
import { openQueue } from '../../../runtime/knowledge/inbox/queue.ts';
import { correctRecord } from '../../../runtime/knowledge/memory/records/changes.ts';
import type { Invocation } from '../../command.ts';
import { changeRecord, decideCandidate } from './decisions.ts';

export function run(invocation: Invocation<{ reason: string }>): void {
  const [named = '', ...words] = invocation.args;
  const text = words.join(' ');
  const candidate = openQueue().get(named);
  if (candidate && isOpen(statusOf(candidate, Date.now()))) {
    decideCandidate(invocation, 'edit', (queue, id, decider) => revise(queue, id, text, decider));
  } else changeRecord(invocation, 'corrected', (store, id, occasion) => correctRecord(store, id, text, occasion));
}
