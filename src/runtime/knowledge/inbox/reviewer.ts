import type { Candidate, Content } from './candidate.ts';

/** Where and when a review takes place. */
export interface ReviewContext {
  readonly cwd: string;
  readonly now: number;
}

/** Something in force that a yes would retire. */
export interface Conflict {
  readonly id: string;
  readonly text: string;
}

/** What a person needs to know beyond the candidate's text and source. */
export interface Particulars {
  readonly details: readonly string[];
  readonly conflicts: readonly Conflict[];
}

/** What one kind of candidate means. The queue, the card and consent are the same for all. */
export interface Reviewer<Body = unknown> {
  /** What a yes does, as the card's key names it: `remember`. */
  readonly verb: string;
  describe(candidate: Candidate<Body>, setting: ReviewContext): Particulars;
  /**
   * Puts the candidate in force, retires `replaces`, and says what happened. It runs under the queue's lock and
   * before the yes is recorded, so after a crash it runs again and must come to the same end.
   */
  enact(candidate: Candidate<Body>, replaces: readonly string[], reason: string | null, setting: ReviewContext): string;
  /** Whether `enact` has taken effect. If so, and the yes was not recorded, approving again is the only way on. */
  isEnacted?(candidate: Candidate<Body>, setting: ReviewContext): boolean;
  /** The content with a person's wording. Absent for a kind that is not edited on its card. */
  revise?(candidate: Candidate<Body>, text: string): Content<Body>;
}
