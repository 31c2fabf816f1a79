import type { EventLog } from '../../base/event-log.ts';
import { FEW } from '../embeddings/meaning-index.ts';
import { consistent, lineOf, present, type Recalled, searchRecords, termsIn } from './recall.ts';
import { type MemoryRecord, tierOf } from './records/record.ts';
import { type MemoryStore, openMemory } from './records/store.ts';
import { formatTerm, readTermsOrDamage, type Term } from './terms.ts';

export const PACK_HEADING = 'Notes that the user approved in omh. They are background, and the request comes first:';
const MAX_CHARACTERS = 2400;
export const MAX_TOKENS = 700;
const MAX_RECORDS = 8;
/** An opening pack with fewer matches is filled up to this many with the latest records. */
const OPENING_RECORDS = 5;
/** How well a record must match, to open a session and to be added in a later turn. */
const MIN_STRENGTH = { opening: 0.4, later: 0.7 };

export interface Pack {
  /** Null when there is nothing to say. */
  readonly text: string | null;
  readonly records: readonly Recalled[];
  readonly terms: readonly Term[];
  readonly tokens: number;
  /** The files that were skipped, each with the cause. */
  readonly damaged: readonly string[];
}

/** What a session has been told: each record's text by its id, and each term's by its name. */
type Told = ReadonlyMap<string, string>;

/** Errs on the high side: four ASCII characters a token, and one of any other. */
const tokensIn = (text: string): number => Math.ceil(text.replace(/[^\0-\x7f]/g, '....').length / 4);
const TERM_MARK = 'term ';

/** The records and terms that matter most to a task. With `told`, only what a running session lacks. */
export function buildPack(task: string, cwd: string, now: number, told: Told | null = null): Pack {
  const store = openMemory(cwd);
  const { terms: known, damage } = readTermsOrDamage(cwd);
  const lines = [PACK_HEADING];
  const fits = (line: string): boolean => {
    const text = [...lines, line].join('\n');
    return text.length <= MAX_CHARACTERS && tokensIn(text) <= MAX_TOKENS && lines.push(line) > 0;
  };

  const withdrawn = withdrawnFrom(told, store);
  if (withdrawn.length > 0) fits(`- No longer true: ${withdrawn.join(', ')}`);
  const records: Recalled[] = [];
  for (const record of choose(store, task, known, now, told)) {
    const recalled = present(record, store, now);
    if (records.length < MAX_RECORDS && fits(`- [${record.id}] ${lineOf(recalled)}`)) records.push(recalled);
  }
  const terms = termsIn(task, known).filter(
    (term) => told?.get(TERM_MARK + term.name) !== term.meaning && fits(`- ${formatTerm(term)}`),
  );
  const text = lines.length > 1 ? lines.join('\n') : null;
  return { text, records, terms, tokens: tokensIn(text ?? ''), damaged: [...store.damaged, ...damage] };
}

/** The pack that a lane starts with, or null. A lane goes on without memory that cannot be read. */
export function recallForPrompt(prompt: string, cwd: string): string | null {
  try {
    openMemory(cwd).meanings()?.index.catchUp(FEW);
    return buildPack(prompt, cwd, Date.now()).text;
  } catch {
    return null;
  }
}

type Sent = { readonly type: 'sent'; readonly entries: readonly (readonly [string, string | null])[] };

/** The pack for one turn of a chat. What was sent is kept in the log, so a resumed session does not get it again. */
export function packForTurn(log: EventLog, session: string, message: string, cwd: string, now: number): Pack {
  const stream = `recalled:1:${session}`;
  const sent = log.read<Sent>(stream);
  const told = new Map<string, string>();
  for (const [key, text] of sent.flatMap(({ event }) => event.entries)) {
    if (text === null) told.delete(key);
    else told.set(key, text);
  }
  const pack = buildPack(message, cwd, now, sent.length > 0 ? told : null);
  const store = openMemory(cwd);
  store.prepare();
  if (pack.text === null) return pack;
  const entries = [
    ...withdrawnFrom(told, store).map((id) => [id, null] as const),
    ...pack.records.map(({ id }) => [id, store.find(id).text] as const),
    ...pack.terms.map(({ name, meaning }) => [TERM_MARK + name, meaning] as const),
  ];
  log.append<Sent>(stream, { type: 'sent', entries });
  return pack;
}

function choose(store: MemoryStore, task: string, terms: Term[], now: number, told: Told | null): MemoryRecord[] {
  const hits = searchRecords(store, task, { now, terms, limit: MAX_RECORDS });
  const minimum = told ? MIN_STRENGTH.later : MIN_STRENGTH.opening;
  const matching = hits.filter(({ strength }) => strength >= minimum).map(({ item }) => item);
  const isActive = (record: MemoryRecord): boolean => tierOf(record, now) === 'active';
  const pinned = store.current.filter((record) => record.pinned && tierOf(record, now) !== 'archive');
  const earlier = [...(told?.keys() ?? [])]
    .flatMap((id) => store.get(id) ?? [])
    .filter(({ status }) => status === 'current');
  const wanted = [...pinned.slice(0, MAX_RECORDS / 2), ...matching, ...earlier];
  if (!told) {
    for (const record of store.current) {
      if (new Set(wanted).size >= OPENING_RECORDS) break;
      if (isActive(record)) wanted.push(record);
    }
  }
  return consistent(wanted).filter(({ id, text }) => told?.get(id) !== text);
}

function withdrawnFrom(told: Told | null, store: MemoryStore): string[] {
  return [...(told?.keys() ?? [])].filter((id) => !id.startsWith(TERM_MARK) && store.get(id)?.status !== 'current');
}
