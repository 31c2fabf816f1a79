import type { EventLog } from '../base/event-log.ts';
import type { Budget, Reflex } from './format/reflex.ts';
import type { Cause, TracedStep } from './walk/outcome.ts';

const KEPT_ENTRIES = 50;

export type Start = 'person' | 'agent' | 'message' | 'skill' | 'schedule';

/** What is kept of one walk: the steps as the file words them, and no value or output. */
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
