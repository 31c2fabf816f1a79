import { basename, join } from 'node:path';
import { InputError } from '../../../base/errors.ts';
import { plainLine } from '../../../base/text/plain-text.ts';
import { findModel } from '../../embeddings/model-files.ts';
import { findProject, memoryDir, type Project, recordsDir } from '../places.ts';
import { RecordMeanings } from '../search/meanings.ts';
import { SearchIndex } from '../search/search-index.ts';
import { RecordFolder } from './folder.ts';
import type { MemoryRecord, Scope } from './record.ts';

const SETTLE_MS = 200;

/** The records that apply in one checkout: its project's and the user's own. The files are the only truth. */
export class MemoryStore {
  /** Every record, with the status that it has in effect. */
  records: readonly MemoryRecord[] = [];
  current: readonly MemoryRecord[] = [];
  /** For each file that was skipped, its name, the cause and the fix. */
  damaged: readonly string[] = [];
  private byId = new Map<string, MemoryRecord>();
  private searchIndex: SearchIndex<MemoryRecord> | null = null;
  private recordMeanings: RecordMeanings | null = null;
  private readonly folders: Readonly<Record<Scope, RecordFolder>>;
  private timer: NodeJS.Timeout | undefined;

  constructor(readonly project: Project) {
    // A large folder is read again as it changes, so that the next recall does not wait for that.
    const prepare = (): void => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.refresh().prepare(), SETTLE_MS).unref();
    };
    this.folders = {
      project: new RecordFolder(recordsDir(project.home), 'project', prepare),
      user: new RecordFolder(recordsDir(null), 'user', prepare),
    };
  }

  refresh(): this {
    const folders = Object.values(this.folders);
    if (!folders.map((folder) => folder.refresh()).includes(true)) return this;
    this.damaged = folders.flatMap((folder) => folder.damaged);
    const stored = folders.flatMap((folder) => folder.records);
    const replaced = new Set(stored.flatMap(({ replaces }) => replaces));
    this.records = stored
      .map(
        (each): MemoryRecord =>
          each.status === 'current' && replaced.has(each.id) ? { ...each, status: 'retired' } : each,
      )
      .sort((a, b) => b.confirmedAt - a.confirmedAt);
    this.current = this.records.filter(({ status }) => status === 'current');
    this.byId = new Map(this.records.map((each) => [each.id, each]));
    this.searchIndex = null;
    this.recordMeanings?.index.close();
    this.recordMeanings = null;
    return this;
  }

  index(): SearchIndex<MemoryRecord> {
    this.searchIndex ??= new SearchIndex(this.current);
    return this.searchIndex;
  }

  /** Null without the embedding model. */
  meanings(): RecordMeanings | null {
    if (this.current.length === 0 || findModel() === undefined) return null;
    this.recordMeanings ??= new RecordMeanings(`memory-${basename(memoryDir(this.project.home))}`, this.current);
    return this.recordMeanings;
  }

  /** Does now, or starts in the background, what a recall would have to wait for or go without. */
  prepare(): void {
    this.index();
    this.meanings()?.index.catchUpInBackground();
  }

  get(id: string): MemoryRecord | undefined {
    return this.byId.get(id);
  }

  find(id: string): MemoryRecord {
    const record = this.get(id);
    if (record) return record;
    const damage = this.damaged.find((each) => each.includes(`/${id}.md`));
    throw new InputError(
      `This project has no readable record "${plainLine(id)}".`,
      damage ?? '`omh memory list --all` shows the ids.',
    );
  }

  pathOf(scope: Scope, id: string): string {
    return join(this.folders[scope].dir, `${id}.md`);
  }
}

const stores = new Map<string, MemoryStore>();

/** The store as it is on disk now. A process keeps one for each checkout. */
export function openMemory(cwd: string): MemoryStore {
  const project = findProject(cwd);
  const key = `${recordsDir(project.home)}\n${project.root}`;
  const store = stores.get(key) ?? new MemoryStore(project);
  stores.set(key, store);
  return store.refresh();
}
