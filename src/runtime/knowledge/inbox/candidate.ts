import { DAY_MS } from '../../base/time.ts';

/** A candidate that no new session has brought up for this long leaves the queue. */
const EXPIRY_MS = 30 * DAY_MS;

export type CandidateKind = 'memory' | 'term' | 'reflex' | 'skill';

/** Who proposed a candidate. */
export interface Source {
  readonly by: 'user' | 'agent' | 'run' | 'history';
  /** The session or run. Each counts once towards recurrence. */
  readonly session: string | null;
  /** The circumstances, in a few words. */
  readonly detail?: string;
}

/** What a yes is given to. */
export interface Content<Body = unknown> {
  /** Stands for the content: equal keys are one candidate, and a yes holds for this key alone. */
  readonly key: string;
  readonly text: string;
  /** Plain data that only the kind's reviewer reads. */
  readonly body: Body;
}

export interface Proposal<Body = unknown> extends Content<Body> {
  readonly kind: CandidateKind;
  /** From `findProject`; null for what concerns the user everywhere. */
  readonly project: string | null;
  readonly source: Source;
}

export type Ruling = 'approved' | 'refused' | 'deferred' | 'withdrawn';
export type CandidateStatus = Ruling | 'pending' | 'expired';

export interface Decision {
  readonly verdict: Ruling;
  readonly at: number;
  readonly reason: string | null;
  /** When a deferred candidate comes back. */
  readonly until?: number;
}

export interface Candidate<Body = unknown> extends Proposal<Body> {
  readonly id: string;
  readonly proposedAt: number;
  readonly lastSeenAt: number;
  /** The sessions and runs that brought it up. */
  readonly sessions: readonly string[];
  /** What it said before each edit, oldest first. */
  readonly drafts: readonly Content<Body>[];
  readonly decisions: readonly Decision[];
}

export function statusOf({ decisions, lastSeenAt, source }: Candidate, now: number): CandidateStatus {
  const last = decisions.at(-1);
  if (last && last.verdict !== 'deferred') return last.verdict;
  const back = last?.until ?? 0;
  if (now < back) return 'deferred';
  return source.by !== 'user' && now - Math.max(lastSeenAt, back) > EXPIRY_MS ? 'expired' : 'pending';
}

/** Whether a person can still decide on it. */
export const isOpen = (status: CandidateStatus): boolean =>
  status === 'pending' || status === 'deferred' || status === 'expired';

/** When the status will change with nobody acting, or infinity. */
export function nextChange(candidate: Candidate, now: number): number {
  const back = candidate.decisions.at(-1)?.until ?? 0;
  const status = statusOf(candidate, now);
  if (status === 'deferred') return back;
  const expires = status === 'pending' && candidate.source.by !== 'user';
  return expires ? Math.max(candidate.lastSeenAt, back) + EXPIRY_MS + 1 : Infinity;
}

export function describeSource({ source, sessions }: Pick<Candidate, 'source' | 'sessions'>): string {
  const who = { user: 'you', agent: 'the agent', run: 'a run', history: "Hermes's history" }[source.by];
  const session = source.session ? ` (${source.session})` : '';
  const seen = sessions.length > 1 ? `; seen in ${sessions.length} sessions` : '';
  return `${who}${session}${source.detail ? `: ${source.detail}` : ''}${seen}`;
}
