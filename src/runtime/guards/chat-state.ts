import { rmSync } from 'node:fs';
import { filesIn, guardPath, readRecord, writeRecord } from '../base/files/guard-records.ts';
import { identifyProcess, isAlive, type ProcessIdentity } from '../system/processes/identity.ts';

interface Stored {
  readonly hermes: ProcessIdentity | null;
  readonly planning: boolean;
  /** The tools that a guard must see; `*` for all. `plugin/guards.py` refuses them when the bridge does not answer. */
  readonly guarded: readonly string[];
}

const isCurrent = (stored: Stored | null): stored is Stored => Boolean(stored?.hermes && isAlive(stored.hermes));

/** What must outlive a bridge for as long as its Hermes runs. Nothing is written while no guard has work. */
export class ChatState {
  private known: Stored | null = null;

  constructor(private readonly hermesPid: number) {}

  get planning(): boolean {
    return this.stored.planning;
  }

  change(changes: Partial<Omit<Stored, 'hermes'>>): void {
    const next = { ...this.stored, ...changes };
    if (JSON.stringify(next) === JSON.stringify(this.stored)) return;
    for (const path of filesIn(guardPath('chats')).filter((each) => each.endsWith('.json'))) {
      if (!isCurrent(readRecord(path))) rmSync(path, { force: true });
    }
    const stored = { ...next, hermes: identifyProcess(this.hermesPid) };
    writeRecord(this.path, stored);
    this.known = stored;
  }

  private get path(): string {
    return guardPath('chats', `${this.hermesPid}.json`);
  }

  private get stored(): Stored {
    if (this.known) return this.known;
    const found = readRecord<Stored>(this.path);
    if (found && !isCurrent(found)) rmSync(this.path, { force: true });
    this.known = isCurrent(found) ? found : { hermes: null, planning: false, guarded: [] };
    return this.known;
  }
}
