import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { OmhError } from '../../base/errors.ts';
import type { Checkout } from './git.ts';

/** What omh knows of a worktree that it made. Kept in the worktree's git directory, so it goes when that does. */
export interface WorktreeNotes {
  readonly version: 1;
  /** The root of the user's checkout. */
  readonly source: string;
  /** The commit that the lane's work is measured from. */
  readonly start: string;
  /** The last commit that omh made or checked out here. */
  readonly tip: string;
  /** Files from the copy list. They never enter a commit. */
  readonly copied: readonly string[];
  /** What set-up and gates left behind, by stamp. Such a file is not the lane's work until the lane writes it. */
  readonly setAside: Readonly<Record<string, string>>;
}

/** omh's own index of `tip`. What a lane does to git's index, such as `--assume-unchanged`, hides nothing from it. */
export const ownIndex = (worktree: Checkout): string => join(worktree.gitDir, 'omh-index');

const notesPath = (worktree: Checkout): string => join(worktree.gitDir, 'omh.json');

export function readNotes(worktree: Checkout): WorktreeNotes {
  let notes: Partial<WorktreeNotes> | null;
  try {
    notes = JSON.parse(readFileSync(notesPath(worktree), 'utf8'));
  } catch {
    notes = null;
  }
  if (notes?.version === 1) return notes as WorktreeNotes;
  throw new OmhError(
    `${worktree.root} is not a worktree that this version of omh finished making.`,
    'Look at what it holds, then remove it with `git worktree remove`.',
  );
}

/** Not flushed to disk, like the index beside it: a flush would wait for the whole checkout that precedes it. */
export function writeNotes(worktree: Checkout, notes: WorktreeNotes): void {
  const path = notesPath(worktree);
  writeFileSync(`${path}.tmp`, JSON.stringify(notes), { mode: 0o600 });
  renameSync(`${path}.tmp`, path);
}
