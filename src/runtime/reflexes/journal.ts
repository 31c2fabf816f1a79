import type { EventLog } from '../base/event-log.ts';
import type { Inbox } from '../knowledge/inbox/queue.ts';
import { proposeReflex } from './consent.ts';
import { isRead } from './format/describe.ts';
import type { Budget, Reflex, ToolCall } from './format/reflex.ts';
import type { Cause, TracedStep } from './run/outcome.ts';

const KEPT_ENTRIES = 50;

export type Start = 'person' | 'agent' | 'message' | 'skill' | 'schedule';

/** What is kept of one run: the steps as the file words them, and no value or output. */
export interface Trace {
  readonly type: 'walked';
  readonly at: number;
  readonly key: string;
  readonly start: Start;
  readonly dry: boolean;
  /** Null when it finished. */
  readonly cause: Cause | null;
  readonly spent: Budget;
  readonly steps: readonly TracedStep[];
}

export interface Practice {
  readonly type: 'practised';
  readonly at: number;
  readonly key: string;
  /** The agent made the calls that the reflex would have made, and changed nothing else. */
  readonly agreed: boolean;
}

type Baselines = Readonly<Record<string, string>>;

/** One reflex's recent past. The names of its streams carry their version. */
export class Journal {
  readonly stream: string;

  constructor(
    private readonly log: EventLog,
    private readonly reflex: Pick<Reflex, 'name' | 'project' | 'key'>,
  ) {
    this.stream = `reflex:1:${reflex.project ?? ''}:${reflex.name}`;
  }

  traces(): Trace[] {
    return this.entries().filter((entry) => entry.type === 'walked');
  }

  /** Of the content as it now stands. */
  practices(): Practice[] {
    return this.entries().filter(
      (entry): entry is Practice => entry.type === 'practised' && entry.key === this.reflex.key,
    );
  }

  add(entry: Trace | Practice): void {
    this.log.transaction(() => {
      const entries = this.entries();
      const isFull = entries.length >= 2 * KEPT_ENTRIES;
      if (isFull) this.log.remove(this.stream);
      this.log.append(this.stream, ...(isFull ? entries.slice(-KEPT_ENTRIES) : []), entry);
    });
  }

  baselines(): Baselines {
    return this.log.read<{ seen: Baselines }>(`${this.stream}:seen`).at(-1)?.event.seen ?? {};
  }

  keepBaselines(changes: Baselines): void {
    if (Object.keys(changes).length === 0) return;
    this.log.transaction(() => {
      const seen = { ...this.baselines(), ...changes };
      this.log.replace(`${this.stream}:seen`, { type: 'seen', seen });
    });
  }

  private entries(): (Trace | Practice)[] {
    return this.log.read<Trace | Practice>(this.stream).map(({ event }) => event);
  }
}

const AGREEMENTS_BEFORE_ASKING = 3;

/** A dry run, and what the agent has done since in the same turn. */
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
