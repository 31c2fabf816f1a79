import type { Person } from '../base/consent.ts';
import { OmhError } from '../base/errors.ts';
import { type Candidate, type Content, isOpen, type Source, statusOf } from '../knowledge/inbox/candidate.ts';
import type { Inbox } from '../knowledge/inbox/queue.ts';
import { findProject } from '../knowledge/memory/places.ts';
import { describeReflex } from './format/describe.ts';
import type { Reflex } from './format/reflex.ts';
import { type Draft, type Library, openLibrary } from './library.ts';

export const REST_REASON = 'It rests after repeated errors.';

/** What a yes allows: to run dry beside the agent, or to act. */
export type Permission = 'practice' | 'act';
export type Standing = 'approved' | 'practising' | 'suggested' | 'resting' | 'edited' | 'unapproved';

export interface ReflexBody {
  readonly name: string;
  readonly leave: Permission;
  readonly scheduled: boolean;
  /** The card, as it was when this content was proposed. */
  readonly details: readonly string[];
  /** The file that a yes writes, and the routine that the dream made it from. */
  readonly draft?: { readonly text: string; readonly routine: string };
}

const contentKey = ({ key }: Reflex, leave: Permission): string => `${leave}:${key}`;

const identityOf = (reflex: Reflex, leave: Permission) =>
  ({ kind: 'reflex', project: reflex.project, key: contentKey(reflex, leave) }) as const;

export function reflexCandidates(queue: Inbox, project: string | null): Candidate<ReflexBody>[] {
  return queue.all(project, 'reflex') as Candidate<ReflexBody>[];
}

export const candidateFor = (queue: Inbox, reflex: Reflex, leave: Permission): Candidate | undefined =>
  queue.lookUp(identityOf(reflex, leave));

/** The reflexes at `cwd`, and with them the suggestions that are still open. */
export function libraryWithSuggestions(queue: Inbox, cwd: string): Library {
  const drafts = reflexCandidates(queue, findProject(cwd).home).flatMap((candidate): Draft[] => {
    const { name, draft } = candidate.body;
    return draft && isOpen(statusOf(candidate, queue.now())) ? [{ name, text: draft.text }] : [];
  });
  return openLibrary(cwd, drafts);
}

export function standingOf(queue: Inbox, reflex: Reflex): Standing {
  if (queue.hasConsent(identityOf(reflex, 'act'))) return 'approved';
  if (queue.hasConsent(identityOf(reflex, 'practice'))) return 'practising';
  if (reflex.origin === 'suggestion') return 'suggested';
  if (candidateFor(queue, reflex, 'act')?.decisions.at(-1)?.reason === REST_REASON) return 'resting';
  return approvalsOf(queue, reflex).length > 0 ? 'edited' : 'unapproved';
}

/** Puts this content to the person. One that they refused comes back only if they ask, or `reopens` says so. */
export function proposeReflex(
  queue: Inbox,
  reflex: Reflex,
  leave: Permission,
  source: Source,
  { draft, reopens = source.by === 'user' }: { draft?: ReflexBody['draft']; reopens?: boolean } = {},
): Candidate {
  const suggested = draft ?? (reflex.origin === 'suggestion' ? { text: reflex.text, routine: '' } : undefined);
  const content: Omit<Content<ReflexBody>, 'key'> = {
    text: `${leave === 'act' ? 'Reflex' : 'Dry practice of the reflex'} ${reflex.name}: ${reflex.description}`,
    body: {
      name: reflex.name,
      leave,
      scheduled: leave === 'act' && reflex.schedule !== null,
      details: describeReflex(reflex),
      ...(suggested && { draft: suggested }),
    },
  };
  const proposal = { ...identityOf(reflex, leave), ...content, source };
  return queue.propose(proposal, (settled) => reopens && statusOf(settled, queue.now()) === 'refused').candidate;
}

/** Takes back every yes that a reflex of this name was given, but `keep`. Returns how many there were. */
export function withdrawConsent(
  queue: Inbox,
  reflex: Pick<Reflex, 'name' | 'project'>,
  reason: string,
  keep?: string,
): number {
  const given = approvalsOf(queue, reflex).filter(({ id }) => id !== keep);
  for (const { id } of given) queue.withdraw(id, reason);
  return given.length;
}

/** A person may start by hand what only reads. All else, and all that an agent starts, needs the yes. */
export function requireHarmless(reflex: Reflex, isHarmless: boolean, _person: Person): void {
  if (isHarmless) return;
  throw new OmhError(
    `${reflex.name} may change things or call a model, and is not approved as it now stands.`,
    `See what it would do with --dry-run, then: omh habits approve ${reflex.name}`,
  );
}

function approvalsOf(queue: Inbox, { name, project }: Pick<Reflex, 'name' | 'project'>): Candidate[] {
  return reflexCandidates(queue, project).filter(
    (each) => each.body.name === name && statusOf(each, queue.now()) === 'approved',
  );
}
