import { InputError, OmhError } from '../../../base/errors.ts';
import { type Candidate, type CandidateStatus, isOpen, type Source, statusOf } from '../../inbox/candidate.ts';
import type { ReviewQueue } from '../../inbox/queue.ts';
import { repeats, wordingOf } from '../claim.ts';
import type { MemoryBody } from '../memory-reviewer.ts';
import { findCurrent } from '../records/changes.ts';
import type { MemoryRecord, RecordType } from '../records/record.ts';
import { type MemoryStore, openMemory } from '../records/store.ts';
import { tieTo } from '../records/tied-file.ts';
import { screenText } from '../screen-text.ts';
import { withoutEchoes } from './echo.ts';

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
export function proposeMemory(queue: ReviewQueue, cwd: string, draft: Draft): Captured {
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

function requireRoom(queue: ReviewQueue, { project }: MemoryStore): void {
  if (queue.pending(project.home).length < MAX_PENDING) return;
  throw new OmhError(`${MAX_PENDING} candidates wait for review already.`, 'The user reviews them with `omh memory`.');
}
