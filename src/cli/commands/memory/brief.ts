import { plainText } from '../../../runtime/base/text/plain-text.ts';
import { learnFromRuns } from '../../../runtime/chat/inbox/run-signals.ts';
import { openInbox } from '../../../runtime/knowledge/inbox/queue.ts';
import { briefOf } from '../../../runtime/knowledge/memory/brief.ts';
import { lineOf, type Recalled } from '../../../runtime/knowledge/memory/recall.ts';
import { openMemory } from '../../../runtime/knowledge/memory/records/store.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';
import { hint } from './printing.ts';

export function run({ flags }: Invocation): void {
  const queue = openInbox();
  learnFromRuns(queue);
  const store = openMemory(process.cwd());
  const brief = briefOf(store, queue.now());
  const counts = { records: store.current.length, pending: queue.pending(store.project.home).length };

  const one = (record: Recalled): string => `${record.id}  ${lineOf(record)}`;
  const two = (pair: readonly Recalled[]): string => pair.map(one).join('\n    and ');
  const sections = Object.entries({
    'Due for review within two weeks': brief.dueSoon.map(one),
    'Overdue, and recalled with less weight': brief.overdue.map(one),
    'Archived, and no longer recalled': brief.archived.map(one),
    'Stale, as their file has changed': brief.stale.map(one),
    'In conflict, so only one is recalled': brief.conflicts.map(two),
    'Saying the same': brief.repeats.map(two),
    'Damaged, and skipped': store.damaged,
  }).flatMap(([title, lines]) => (lines.length > 0 ? [[`${title}:`, ...lines].join('\n  ')] : []));
  const advice = sections.length > 0 ? `Settle each with \`${hint('confirm|edit|retract ID')}\`.` : 'Nothing is due.';
  report(flags, { ...counts, ...brief, damaged: store.damaged }, () =>
    plainText([`${counts.records} in force, ${counts.pending} waiting for review.`, ...sections, advice].join('\n\n')),
  );
}
