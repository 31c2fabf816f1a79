import type { Inbox } from '../knowledge/inbox/queue.ts';
import { proposeReflex } from './consent.ts';
import { isRead } from './format/readers.ts';
import type { Reflex, ToolCall } from './format/reflex.ts';
import { Journal } from './journal.ts';

const AGREEMENTS_BEFORE_ASKING = 3;

/** A dry walk, and what the agent has done since in the same turn. */
export interface Rehearsal {
  readonly reflex: Reflex;
  readonly planned: readonly ToolCall[];
  readonly seen: ToolCall[];
}

/** Equal for two calls that do the same, however they were quoted. */
function gist({ tool, args }: ToolCall): string {
  const subject = args.command ?? [args.path, args.pattern, args.query, args.name].filter(Boolean).join(' ');
  return `${tool} ${String(subject).replace(/["']/g, '').replace(/\s+/g, ' ').trim()}`;
}

/** Records whether the agent did as the reflex would have. After enough agreement, the reflex is put to the person. */
export function judgeRehearsal(queue: Inbox, { reflex, planned, seen }: Rehearsal, session: string): void {
  const [plannedGists, seenGists] = [planned.map(gist), seen.map(gist)];
  const agreed =
    planned.length > 0 &&
    plannedGists.every((each) => seenGists.includes(each)) &&
    seen.every((call) => isRead(call) || plannedGists.includes(gist(call)));
  const journal = new Journal(queue.log, reflex);
  journal.add({ type: 'practised', at: queue.now(), key: reflex.key, agreed });
  const latest = journal.practices().slice(-AGREEMENTS_BEFORE_ASKING);
  if (latest.filter((each) => each.agreed).length < AGREEMENTS_BEFORE_ASKING) return;
  const detail = `in practice it did as the agent did, ${AGREEMENTS_BEFORE_ASKING} times in a row`;
  proposeReflex(queue, reflex, 'act', { by: 'history', session, detail });
}
