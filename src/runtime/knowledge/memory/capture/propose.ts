import { InputError, OmhError } from '../../../base/errors.ts';
import { hermesHome } from '../../../hermes/home.ts';
import { readSessionStore } from '../../../hermes/session-store.ts';
import { type Candidate, type CandidateStatus, isOpen, type Source, statusOf } from '../../inbox/candidate.ts';
import type { Inbox } from '../../inbox/queue.ts';
import type { MemoryBody } from '../memory-reviewer.ts';
import { PACK_HEADING } from '../pack.ts';
import { findCurrent } from '../records/changes.ts';
import type { MemoryRecord, RecordType } from '../records/record.ts';
import { type MemoryStore, openMemory } from '../records/store.ts';
import { tieTo } from '../records/tied-file.ts';
import { screenText } from '../screen-text.ts';
import { repeats, wordingOf } from '../statements.ts';

/** With this many cards waiting, only the user can add more. */
const MAX_PENDING = 200;

export interface Draft {
  readonly text: string;
  readonly source: Source;
  readonly type?: RecordType | undefined;
  /** For the user, in every project. */
  readonly everywhere?: boolean | undefined;
  readonly file?: string | undefined;
  readonly replaces?: string | undefined;
  /** The user asks for a card although the same was refused. */
  readonly again?: boolean | undefined;
}

/** What became of a draft. `echo` only repeated the agent's own instructions, and has no id. */
export interface Captured {
  readonly id: string | null;
  readonly status: CandidateStatus | Exclude<MemoryRecord['status'], 'current'> | 'echo';
  readonly isNew: boolean;
  readonly text: string;
}

/** Puts a fact to the person, unless it is known, waiting or refused. Repeating one never confirms it. */
export function proposeMemory(queue: Inbox, cwd: string, draft: Draft): Captured {
  const { source, everywhere } = draft;
  const byUser = source.by === 'user';
  const screened = screenText(draft.text);
  if (everywhere && draft.file) {
    throw new InputError('A record for all projects cannot be tied to a file.', 'Leave out one of the two.');
  }
  const file = draft.file ? tieTo(draft.file, cwd) : null;
  const own = source.by === 'agent' ? withoutEchoes(screened, source.session, openMemory(cwd).records) : screened;
  const text = own || screened;

  return queue.log.transaction((): Captured => {
    const store = openMemory(cwd);
    const project = everywhere ? null : store.project.home;
    const said = { text, key: wordingOf(text) };
    // A person means their words. An agent rewords what it has read.
    const isSame = (other: { text: string }): boolean =>
      wordingOf(other.text) === said.key || (source.by === 'agent' && repeats(said, other));

    const record = [...store.current, ...(byUser ? [] : store.records)].find(
      (each) => (each.scope === 'user' || !everywhere) && isSame(each),
    );
    if (record)
      return { id: record.id, status: record.status === 'current' ? 'approved' : record.status, isNew: false, text };
    if (!own) return { id: null, status: 'echo', isNew: false, text };

    const known = queue
      .all(store.project.home, 'memory')
      .findLast((each) => (!byUser || each.project === project) && [each, ...each.drafts].some(isSame));
    if (!known && !byUser) requireRoom(queue, store);
    const replaces = draft.replaces ? findCurrent(store, draft.replaces).id : null;
    const body: MemoryBody = { type: draft.type ?? 'fact', file, replaces };
    const identity = known && (!byUser || isOpen(statusOf(known, queue.now()))) ? known : { project, ...said };
    const reopens = (settled: Candidate): boolean =>
      byUser && (draft.again === true || statusOf(settled, queue.now()) === 'approved');
    const { candidate, isNew } = queue.propose(
      { kind: 'memory', project: identity.project, key: identity.key, text, body, source },
      reopens,
    );
    return { id: candidate.id, status: statusOf(candidate, queue.now()), isNew, text };
  });
}

function requireRoom(queue: Inbox, { project }: MemoryStore): void {
  if (queue.pending(project.home).length < MAX_PENDING) return;
  throw new OmhError(`${MAX_PENDING} candidates wait for review already.`, 'The user reviews them with `omh memory`.');
}

/** What a pack puts around a record. */
const DECORATION = /(?:^|\s)(?:- )?\[m[a-z\d]{7}\]| \((?:overdue|stale): [^)]*\)/g;
const SELF_DESCRIPTION = /^you are (?:hermes|claude|codex|an? [\w ,-]{0,40}\b(?:assistant|agent))\b/i;
/** A shorter sentence could be in the system prompt by chance. */
const MIN_QUOTED_LENGTH = 16;

/** The text without the sentences that the agent only read: recalled records, and its own system prompt. */
function withoutEchoes(text: string, session: string | null, records: readonly { text: string }[]): string {
  const sentences = sentencesOf(text.replace(PACK_HEADING, '').replace(DECORATION, '\n'));
  const prompted = quotedFromPrompt(sentences, session);
  const fresh = sentences.filter((sentence) => !SELF_DESCRIPTION.test(sentence) && !prompted.has(sentence));
  const recalled = new Set(records.flatMap((record) => sentencesOf(record.text).map(wordingOf)));
  // With anything new in it, the known sentences stay: the new one may make no sense alone.
  if (fresh.some((sentence) => !recalled.has(wordingOf(sentence)))) return fresh.join(' ');
  return records.find((record) => wordingOf(text).includes(wordingOf(record.text)))?.text ?? '';
}

const sentencesOf = (text: string): string[] => text.split(/(?<=[.!?。])\s+|\n/).flatMap((each) => each.trim() || []);

/**
 * Asks Hermes's database which sentences are in the session's system prompt, or the latest session's.
 * The prompt, which holds Hermes's own memory, stays in there.
 */
function quotedFromPrompt(sentences: readonly string[], session: string | null): Set<string> {
  try {
    const quoted = readSessionStore(hermesHome(), 1000, (db) => {
      // Later versions of Hermes keep each prompt once, in a table of its own.
      const shared = db.prepare("SELECT 1 FROM sqlite_master WHERE name = 'system_prompts'").all().length > 0;
      const prompt = shared
        ? 'coalesce(system_prompt, (SELECT prompt FROM system_prompts WHERE hash = system_prompt_hash))'
        : 'system_prompt';
      const holds = db.prepare(
        `SELECT instr(replace(replace(prompt, char(10), ' '), '  ', ' '), ?) AS place FROM
       (SELECT ${prompt} AS prompt FROM sessions WHERE id = coalesce(?, id) ORDER BY started_at DESC LIMIT 1)`,
      );
      const isQuoted = (sentence: string): boolean =>
        (holds.all(sentence.replace(/[.!?]$/, ''), session) as { place: number | null }[]).some(({ place }) => place);
      return sentences.filter((sentence) => sentence.length >= MIN_QUOTED_LENGTH && isQuoted(sentence));
    });
    return new Set(quoted);
  } catch {
    // The tables are private to Hermes. Without them an echo costs one card, which a person can refuse.
    return new Set();
  }
}
