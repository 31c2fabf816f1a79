import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import { cardOf } from '../../../runtime/chat/inbox/decide.ts';
import { learnFromRuns } from '../../../runtime/chat/inbox/run-signals.ts';
import { statusOf } from '../../../runtime/knowledge/inbox/candidate.ts';
import { openQueue } from '../../../runtime/knowledge/inbox/queue.ts';
import { lineOf, present } from '../../../runtime/knowledge/memory/recall.ts';
import { dayOf } from '../../../runtime/knowledge/memory/records/record.ts';
import { openMemory } from '../../../runtime/knowledge/memory/records/store.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';
import { hint } from './caller.ts';
import { cardJson, warnOfDamage } from './printing.ts';

export function run({ flags }: Invocation<{ all: boolean }>): void {
  const cwd = process.cwd();
  const queue = openQueue();
  learnFromRuns(queue);
  const store = openMemory(cwd);
  const now = queue.now();
  const { home } = store.project;
  const others = queue.all(home).filter((each) => {
    const status = statusOf(each, now);
    return status === 'deferred' || (flags.all && status !== 'pending' && status !== 'approved');
  });
  const cards = [...queue.pending(home), ...others].map((candidate) => cardOf(queue, candidate, cwd));
  const records = (flags.all ? store.records : store.current).map((record) => ({
    ...present(record, store, now),
    status: record.status === 'current' ? 'approved' : record.status,
    review: dayOf(record.reviewAt),
    path: record.path,
  }));
  warnOfDamage(store.damaged);

  const row = (id: string, state: string, text: string): string =>
    `${plainLine(id)}  ${state.padEnd(9)}  ${plainLine(text)}`;
  const rows = [
    ...cards.map(({ candidate, conflicts }) => {
      const notes = conflicts.map(({ id, text }) => ` (conflicts with ${id}: ${text})`);
      return row(candidate.id, statusOf(candidate, now), candidate.text + notes.join(''));
    }),
    ...records.map((each) => {
      const where = each.scope === 'user' ? ' (all projects)' : '';
      return row(each.id, each.status === 'approved' ? each.tier : each.status, lineOf(each) + where);
    }),
  ];
  report(
    flags,
    { candidates: cards.map((card) => cardJson(card, now)), records, damaged: store.damaged },
    () => rows.join('\n') || `Nothing is remembered here yet. Propose a fact with \`${hint('add TEXT')}\`.`,
  );
}
