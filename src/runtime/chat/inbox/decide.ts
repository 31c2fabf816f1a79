import type { Person } from '../../base/consent.ts';
import { OmhError } from '../../base/errors.ts';
import { plainLine } from '../../base/text/plain-text.ts';
import { maskSecrets } from '../../base/text/secrets.ts';
import { DAY_MS } from '../../base/time.ts';
import {
  type Candidate,
  type CandidateKind,
  describeSource,
  isOpen,
  statusOf,
} from '../../knowledge/inbox/candidate.ts';
import type { Inbox } from '../../knowledge/inbox/queue.ts';
import type { Particulars, Reviewer } from '../../knowledge/inbox/reviewer.ts';
import { memoryReviewer } from '../../knowledge/memory/memory-reviewer.ts';
import { termReviewer } from '../../knowledge/memory/term-reviewer.ts';
import { reflexReviewer, skillReviewer } from '../../reflexes/reviewers.ts';

export const DEFAULT_DEFER_DAYS = 7;
const MAX_REASON_LENGTH = 500;

/** All that a person sees before deciding. */
export interface Card extends Particulars {
  readonly candidate: Candidate;
  readonly source: string;
  readonly verb: string;
  readonly editable: boolean;
}

/** Who decides, where, and why. */
export interface Decider {
  readonly person: Person;
  readonly cwd: string;
  readonly reason?: string | undefined;
}

export interface Approval extends Decider {
  /** The card that the person saw. If it has changed since, the yes does not hold. */
  readonly shown?: Card;
  /** Leaves in force what the card lists as in conflict. */
  readonly keepBoth?: boolean | undefined;
  /** More to retire than the card lists. */
  readonly replaces?: readonly string[];
}

export function cardOf(queue: Inbox, candidate: Candidate, cwd: string): Card {
  const reviewer = reviewerOf(candidate);
  return {
    candidate,
    source: describeSource(candidate),
    verb: reviewer.verb,
    editable: reviewer.revise !== undefined,
    ...reviewer.describe(candidate, { cwd, now: queue.now() }),
  };
}

/** The one way by which any candidate comes into force. Returns what happened, for the person. */
export function approve(queue: Inbox, id: string, approval: Approval): string {
  return decide(queue, id, approval, 'approve', (candidate, reason) => {
    const { cwd, shown, keepBoth } = approval;
    const card = cardOf(queue, candidate, cwd);
    if (shown && stakes(shown) !== stakes(card)) {
      throw new OmhError(`Candidate ${id} changed while it was shown.`, 'Read it again, then decide.');
    }
    const now = queue.now();
    const listed = keepBoth ? [] : card.conflicts.map((conflict) => conflict.id);
    const replaces = [...new Set([...listed, ...(approval.replaces ?? [])])];
    const outcome = reviewerOf(candidate).enact(candidate, replaces, reason, { cwd, now });
    queue.record(id, { verdict: 'approved', at: now, reason });
    return outcome;
  });
}

export function refuse(queue: Inbox, id: string, decider: Decider): string {
  return decide(queue, id, decider, 'refuse', (_candidate, reason) => {
    queue.record(id, { verdict: 'refused', at: queue.now(), reason });
    return `Refused ${id}.`;
  });
}

export function defer(queue: Inbox, id: string, decider: Decider, days: number = DEFAULT_DEFER_DAYS): string {
  return decide(queue, id, decider, 'defer', (_candidate, reason) => {
    const at = queue.now();
    queue.record(id, { verdict: 'deferred', at, reason, until: at + days * DAY_MS });
    return `Deferred ${id} for ${days} ${days === 1 ? 'day' : 'days'}.`;
  });
}

/** Rewords a candidate. It still waits for its yes. */
export function revise(queue: Inbox, id: string, text: string, decider: Decider): string {
  return decide(queue, id, decider, 'edit', (candidate) => {
    const content = reviewerOf(candidate).revise?.(candidate, text);
    if (!content) throw new OmhError(`A ${candidate.kind} is not edited here.`, 'Edit its file.');
    queue.edit(id, content);
    return `Edited ${id}. It still waits for review.`;
  });
}

/** A person's reason, fit to be stored. */
export function cleanReason(reason: string | undefined): string | null {
  return maskSecrets(plainLine(reason ?? '')).slice(0, MAX_REASON_LENGTH) || null;
}

const stakes = ({ candidate, conflicts }: Card): string => JSON.stringify([candidate.key, candidate.text, conflicts]);

function decide(
  queue: Inbox,
  id: string,
  { reason, cwd }: Decider,
  action: string,
  act: (candidate: Candidate, reason: string | null) => string,
): string {
  return queue.log.transaction(() => {
    const candidate = queue.find(id);
    const status = statusOf(candidate, queue.now());
    if (isOpen(status)) {
      if (action !== 'approve' && reviewerOf(candidate).isEnacted?.(candidate, { cwd, now: queue.now() })) {
        throw new OmhError(
          `Candidate ${id} is in force: omh was stopped while it recorded the yes.`,
          'Approve it again, then change or retract it.',
        );
      }
      return act(candidate, cleanReason(reason));
    }
    if (status === `${action}d`) return `${id} was ${status} already.`;
    throw new OmhError(
      `Candidate ${id} was ${status}, so there is nothing to ${action}.`,
      status === 'approved'
        ? 'Change or retract what it became.'
        : 'If you want it after all, propose it again yourself.',
    );
  });
}

const REVIEWERS: Partial<Record<CandidateKind, Reviewer>> = {
  memory: memoryReviewer,
  term: termReviewer,
  reflex: reflexReviewer,
  skill: skillReviewer,
};

function reviewerOf({ kind, id }: Candidate): Reviewer {
  const reviewer = REVIEWERS[kind];
  if (reviewer) return reviewer;
  throw new OmhError(`Candidate ${id} is a ${kind}, which this omh cannot review.`, 'Update omh.');
}
