import { InputError } from '../../../base/errors.ts';
import { screenText } from '../screen-text.ts';
import { dayOf, type MemoryRecord, REVIEW_AFTER_MS } from './record.ts';
import { type Fields, writeRecordFile } from './record-file.ts';
import type { MemoryStore } from './store.ts';
import { digestOf } from './tied-file.ts';

/** When and why. The caller has a person's word for the change, and holds the event log's lock. */
export interface Occasion {
  readonly now: number;
  readonly reason: string | null;
}

export type NewRecord = Pick<
  MemoryRecord,
  'id' | 'scope' | 'text' | 'type' | 'source' | 'file' | 'replaces' | 'beside'
>;

/** The new file is the one step that counts. Marking the old ones only tells whoever reads them. */
export function addRecord(store: MemoryStore, { id, scope, text, ...rest }: NewRecord, occasion: Occasion): void {
  if (!store.get(id)) {
    const fields = { status: 'current', ...rest, ...freshness(store, rest.file, occasion.now) };
    writeRecordFile(store.pathOf(scope, id), { ...fields, history: [entry('approved', occasion)] }, text);
  }
  for (const old of store.refresh().find(id).replaces) {
    const record = store.get(old);
    if (record) change(record, { status: 'retired' }, `replaced by ${id}`, { ...occasion, reason: null });
  }
}

export function confirmRecord(store: MemoryStore, id: string, occasion: Occasion): void {
  const record = findCurrent(store, id);
  change(record, freshness(store, record.file, occasion.now), 'confirmed', occasion);
}

export function correctRecord(store: MemoryStore, id: string, text: string, occasion: Occasion): void {
  const record = findCurrent(store, id);
  const what = `corrected from “${record.text}”`;
  change(record, freshness(store, record.file, occasion.now), what, occasion, screenText(text));
}

export function retractRecord(store: MemoryStore, id: string, occasion: Occasion): void {
  const record = store.find(id);
  if (record.status !== 'retracted') change(record, { status: 'retracted' }, 'retracted', occasion);
}

export function pinRecord(store: MemoryStore, id: string, pinned: boolean, occasion: Occasion): void {
  change(findCurrent(store, id), { pinned: pinned || null }, pinned ? 'pinned' : 'unpinned', occasion);
}

export function findCurrent(store: MemoryStore, id: string): MemoryRecord {
  const record = store.find(id);
  if (record.status === 'current') return record;
  throw new InputError(`Record ${id} is ${record.status}.`, 'If it holds again, add it anew with `omh memory add`.');
}

function freshness({ project }: MemoryStore, file: string | null, now: number): Fields {
  return {
    confirmed: new Date(now).toISOString(),
    review: dayOf(now + REVIEW_AFTER_MS),
    digest: file && digestOf(project.root, file),
  };
}

function change(record: MemoryRecord, fields: Fields, what: string, occasion: Occasion, text?: string): void {
  writeRecordFile(record.path, { ...fields, history: [...record.history, entry(what, occasion)] }, text);
}

const entry = (what: string, { now, reason }: Occasion): string =>
  `${dayOf(now)} ${what}${reason ? `: ${reason}` : ''}`;
