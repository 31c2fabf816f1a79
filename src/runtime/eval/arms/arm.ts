import type { Limits } from '../../base/limits.ts';
import type { PricedCall } from '../../base/usage.ts';
import type { Task } from '../tasks.ts';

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

export interface ArmResult {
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
export type Arm = (assignment: Assignment) => Promise<ArmResult>;

const STATUS_LINE = /^[\s>#*_`-]*status[\s*_`]*:[\s*_`]*(not done|done)[\s*_`.!]*$/i;

/** The same words for every arm. They ask for the claim in a fixed form, so that it is not read from prose. */
export function promptOf({ prompt, gate }: Task): string {
  return [
    prompt,
    `\`${gate}\` runs the project's tests, which do not cover all of this. Nobody is there to answer questions.`,
    'End your answer with the line `STATUS: done` if the task is complete, or `STATUS: not done` if it is not.',
  ].join('\n\n');
}

/** The last status line of an answer. */
export function claimIn(answer: string): ArmResult['claim'] {
  const said = answer
    .split('\n')
    .map((line) => STATUS_LINE.exec(line)?.[1]?.toLowerCase())
    .findLast(Boolean);
  if (!said) return 'unstated';
  return said === 'done' ? 'done' : 'not-done';
}
