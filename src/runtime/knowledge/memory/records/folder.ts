import { type FSWatcher, readdirSync, statSync, watch } from 'node:fs';
import { join } from 'node:path';
import { describeError } from '../../../base/errors.ts';
import type { MemoryRecord, Scope } from './record.ts';
import { readRecordFile } from './record-file.ts';

/** Up to this many files, each is looked at before every recall. A larger folder is watched instead. */
const WATCH_FROM = 500;
/** Editors leave hidden locks and backups, and omh's own unfinished writes end otherwise. */
const RECORD_NAME = /^[^.#~].*\.md$/i;

interface Entry {
  readonly stamp: string;
  readonly record: MemoryRecord | null;
  readonly damage: string | null;
}

/** The record files of one scope. Only those that changed are read again. */
export class RecordFolder {
  private entries = new Map<string, Entry>();
  private watcher: FSWatcher | null = null;
  private scanned = '';

  constructor(
    readonly dir: string,
    private readonly scope: Scope,
    private readonly onChange: () => void,
  ) {}

  get records(): MemoryRecord[] {
    return [...this.entries.values()].flatMap(({ record }) => record ?? []);
  }

  get damaged(): string[] {
    return [...this.entries.values()].flatMap(({ damage }) => damage ?? []);
  }

  /** Whether anything has changed since the last call. */
  refresh(): boolean {
    const stamp = stampOf(this.dir);
    if (this.watcher && stamp === this.scanned) return false;
    const names = stamp ? readdirSync(this.dir).filter((name) => RECORD_NAME.test(name)) : [];
    this.watchIf(names.length > WATCH_FROM);
    this.scanned = stamp;
    const before = this.entries;
    this.entries = new Map(names.map((name) => [name, this.read(name, before.get(name))]));
    return before.size !== names.length || names.some((name) => before.get(name) !== this.entries.get(name));
  }

  private read(name: string, known: Entry | undefined): Entry {
    const path = join(this.dir, name);
    try {
      const stamp = stampOf(path);
      return known?.stamp === stamp ? known : { stamp, record: readRecordFile(path, this.scope), damage: null };
    } catch (error) {
      const damage = describeError(error).replaceAll('\n', ' ');
      return known?.damage === damage ? known : { stamp: 'damaged', record: null, damage };
    }
  }

  private watchIf(wanted: boolean): void {
    this.watcher?.close();
    this.watcher = null;
    const touched = (): void => {
      this.scanned = '';
      this.onChange();
    };
    try {
      if (wanted) this.watcher = watch(this.dir, { persistent: false }, touched).on('error', touched);
    } catch {
      // The system is out of file watches, so every refresh looks at each file.
    }
  }
}

function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : '';
}
