import { requirePerson } from '../../../runtime/base/consent.ts';
import { EventLog } from '../../../runtime/base/event-log.ts';
import { plainLine, plainText } from '../../../runtime/base/text/plain-text.ts';
import { cleanReason, type Decider } from '../../../runtime/chat/inbox/decide.ts';
import { statusOf } from '../../../runtime/knowledge/inbox/candidate.ts';
import { openQueue, type ReviewQueue } from '../../../runtime/knowledge/inbox/queue.ts';
import type { Occasion } from '../../../runtime/knowledge/memory/records/changes.ts';
import { type MemoryStore, openMemory } from '../../../runtime/knowledge/memory/records/store.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';

/** Runs a decision on the candidate that the first argument names, and reports where that leaves it. */
export function decideCandidate(
  { args: [id = ''], flags }: Invocation<{ reason: string }>,
  action: string,
  decide: (queue: ReviewQueue, id: string, decider: Decider) => string,
): void {
  const queue = openQueue();
  const outcome = decide(queue, id, {
    person: requirePerson(`${action} a candidate`),
    cwd: process.cwd(),
    reason: flags.reason,
  });
  report(flags, { id, status: statusOf(queue.find(id), queue.now()), outcome }, () => plainText(outcome));
}

/** Changes the record that the first argument names, for a person and under the lock that all writers share. */
export function changeRecord(
  { args: [id = ''], flags }: Invocation<{ reason: string }>,
  done: string,
  change: (store: MemoryStore, id: string, occasion: Occasion) => void,
): void {
  requirePerson('change a record');
  const occasion = { now: Date.now(), reason: cleanReason(flags.reason) };
  new EventLog().transaction(() => change(openMemory(process.cwd()), id, occasion));
  report(flags, { id, status: done }, () => `${plainLine(id)} is ${done}.`);
}
