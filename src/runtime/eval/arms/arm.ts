import type { PricedCall } from '../../base/usage.ts';
import type { Limits } from '../../engine/state/events.ts';

export const ARMS = ['hermes', 'omh', 'omh-uncalibrated'] as const;
export type ArmName = (typeof ARMS)[number];

/** All that an arm is given. It holds nothing of the hidden tests or the solution. */
export interface Assignment {
  readonly prompt: string;
  readonly gate: string;
  /** A git repository that is the arm's to change. */
  readonly project: string;
  /** A place for the arm's own state. */
  readonly home: string;
  /** Its TMPDIR, so that neither its drafts nor a stopped Hermes's shell snapshot outlive the trial. */
  readonly temporary: string;
  /** `model` or `model:effort`, in place of the arm's own choice. */
  readonly model: string | null;
  readonly limits: Pick<Limits, 'usd' | 'minutes' | 'turns'>;
  readonly signal: AbortSignal;
  onCall(call: PricedCall): void;
}

export interface Attempt {
  /** What the user would have been told. `unstated` is an answer without its status line. */
  readonly claim: 'done' | 'not-done' | 'unstated';
  /** How it ended, for a person. */
  readonly ending: string;
  /** The evaluation's money ran out under it, which says nothing of the arm. */
  readonly outOfMoney: boolean;
  /** The folder that holds its work. */
  readonly work: string;
  /** The arguments of its tool calls, as JSON. */
  readonly toolCalls: string;
}

/** When it settles, none of its processes is left. It throws when no model would serve it: that is no result. */
export type Arm = (assignment: Assignment) => Promise<Attempt>;
