import type { Worktree } from '../../system/git/worktree.ts';
import type { Checks } from '../state/events.ts';

/** What a command or an agent came back with, before omh has looked at its work. */
export interface Attempt {
  /** Null for an agent without tools. */
  readonly worktree: Worktree | null;
  readonly output: string;
  readonly value?: unknown;
  readonly failure?: { readonly reason: string; readonly feedback?: string; readonly checks: Partial<Checks> };
  /** The tool calls that were refused on the way. */
  readonly denied?: readonly string[];
  /** How many of the user's messages it got. */
  readonly heard?: number;
}
