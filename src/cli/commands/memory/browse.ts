import { plainLine, plainText } from '../../../runtime/base/text/plain-text.ts';
import { maskSecrets } from '../../../runtime/base/text/secrets.ts';
import { cardOf } from '../../../runtime/chat/inbox/decide.ts';
import { learnFromRuns } from '../../../runtime/chat/inbox/run-signals.ts';
import { type Candidate, statusOf } from '../../../runtime/knowledge/inbox/candidate.ts';
import { openInbox } from '../../../runtime/knowledge/inbox/queue.ts';
import { lineOf, present } from '../../../runtime/knowledge/memory/recall.ts';
import { dayOf, type MemoryRecord } from '../../../runtime/knowledge/memory/records/record.ts';
import { type MemoryStore, openMemory } from '../../../runtime/knowledge/memory/records/store.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';
import { cardJson, cardText, hint, warnOfDamage } from './printing.ts';

export function listMemory({ flags }: Invocation<{ all: boolean }>): void {
  const cwd = process.cwd();
  const queue = openInbox();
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

export function showMemory({ args: [id = ''], flags }: Invocation): void {
  const queue = openInbox();
  const store = openMemory(process.cwd());
  const candidate = queue.get(id);
  const history = candidate ? historyOf(candidate) : [];
  if (!candidate || (candidate.kind === 'memory' && statusOf(candidate, queue.now()) === 'approved')) {
    showRecord(flags, store.find(id), store, history.slice(0, -1));
    return;
  }
  const card = cardOf(queue, candidate, process.cwd());
  report(flags, { ...cardJson(card, queue.now()), history }, () => `${cardText(card)}\n${indented(history)}`);
}

function historyOf({ proposedAt, drafts, decisions }: Candidate): string[] {
  return [
    `${dayOf(proposedAt)} proposed${drafts[0] ? ` as “${drafts[0].text}”, then edited` : ''}`,
    ...decisions.map(({ at, verdict, reason }) => `${dayOf(at)} ${verdict}${reason ? `: ${reason}` : ''}`),
  ];
}

function showRecord(flags: Invocation['flags'], record: MemoryRecord, store: MemoryStore, before: string[]): void {
  const { status, type, file, replaces, pinned, path } = record;
  const shown = present(record, store, Date.now());
  const [source = '', ...history] = [record.source, ...before, ...record.history].map((line) => maskSecrets(line));
  const replacedBy = store.records.filter((other) => other.replaces.includes(record.id)).map((other) => other.id);
  const [confirmed, review] = [dayOf(record.confirmedAt), dayOf(record.reviewAt)];
  const facts = [
    `A ${type} for ${record.scope === 'user' ? 'all your projects' : 'this project'}${file ? `, tied to ${file}` : ''}`,
    `From ${source}`,
    status === 'current'
      ? `It is ${shown.tier}${pinned ? ' and pinned' : ''}: confirmed ${confirmed}, due for review ${review}`
      : `It is ${status}`,
    ...replaces.map((id) => `Replaces ${id}: ${maskSecrets(store.get(id)?.text ?? 'its file is gone')}`),
    path,
  ];
  const fields = { status, type, source, confirmed, review, pinned, file, replaces, replacedBy, history, path };
  report(
    flags,
    { ...shown, ...fields },
    () => `${plainText(`${record.id}  ${lineOf(shown)}`)}\n${indented([...facts, ...history])}`,
  );
}

const indented = (lines: readonly string[]): string => plainText(lines.map((line) => `  ${line}`).join('\n'));
