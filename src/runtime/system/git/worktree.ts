import {
  existsSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { describeError, OmhError } from '../../base/errors.ts';
import { makePrivateDir } from '../../base/files/atomic-write.ts';
import { createQueue } from '../processes/queue.ts';
import { copyListedFiles } from './copy-list.ts';
import { type Checkout, git, gitAmongWorktrees } from './git.ts';
import type { Repository } from './repository.ts';
import { copyIndex } from './scratch-index.ts';
import { checkOutSubmodules } from './submodules.ts';

/** A lane's own checkout, on a detached HEAD so that no failure can leave a branch behind. Plain data. */
export type Worktree = Checkout;

export interface WorktreeRequest {
  /** Absolute, outside the user's tree, and missing or empty. */
  readonly path: string;
  /** A full commit id. */
  readonly commit: string;
  /** Globs of untracked files to copy from the user's checkout. */
  readonly copy?: readonly string[];
}

const SPARSE_WARNING = 'Your checkout is sparse, so lanes and gates see only the same part of the repository.';

const registerInTurn = createQueue();

function locate(path: string): Worktree | null {
  try {
    const pointer = /^gitdir: (.+)$/m.exec(readFileSync(join(path, '.git'), 'utf8'))?.[1];
    return pointer ? { root: realpathSync(path), gitDir: resolve(path, pointer) } : null;
  } catch {
    return null;
  }
}

/** Makes a worktree, or throws and leaves nothing. The warnings name what the lane lacks. */
export async function createWorktree(
  repository: Repository,
  { path, commit, copy = [] }: WorktreeRequest,
): Promise<Worktree & { readonly warnings: readonly string[] }> {
  makePrivateDir(dirname(path));
  const wasEmpty = !existsSync(path) || readdirSync(path).length === 0;
  // Only registering takes turns; the slow part, writing the files, runs side by side.
  // `--force` takes over the entry of a worktree whose folder was deleted. A folder with files is still refused.
  await registerInTurn(() =>
    gitAmongWorktrees(repository, ['worktree', 'add', '--quiet', '--force', '--detach', '--no-checkout', path, commit]),
  ).catch((error) => {
    if (wasEmpty) clearWorktreeDebris(repository, path);
    throw error;
  });
  try {
    const worktree = locate(path);
    if (!worktree) throw new OmhError(`git made no worktree at ${path}.`, 'Check that the folder can be written.');
    // git-crypt looks for its keys in the worktree's own folder.
    const keys = join(repository.commonDir, 'git-crypt');
    if (existsSync(keys)) symlinkSync(keys, join(worktree.gitDir, 'git-crypt'));
    await git(worktree, ['-c', 'checkout.workers=0', 'read-tree', '--reset', '-u', commit]);
    copyIndex(join(worktree.gitDir, 'index'), ownIndex(worktree));
    const warnings = await checkOutSubmodules(repository.root, worktree.root);
    const copied = copyListedFiles(repository, worktree.root, copy);
    writeNotes(worktree, { version: 1, source: repository.root, start: commit, tip: commit, copied, setAside: {} });
    const isSparse = existsSync(join(worktree.gitDir, 'info', 'sparse-checkout'));
    return { ...worktree, warnings: isSparse ? [...warnings, SPARSE_WARNING] : warnings };
  } catch (error) {
    await removeWorktree(repository, path).catch(() => {});
    throw error;
  }
}

/** A worktree made earlier, with the commit that it started from. Null if it is gone or was never finished. */
export function openWorktree(path: string): (Worktree & { readonly start: string }) | null {
  const worktree = locate(path);
  if (!worktree || !existsSync(join(worktree.gitDir, 'omh.json'))) return null;
  return { ...worktree, start: readNotes(worktree).start };
}

/** Deletes a worktree whatever it holds. `cleanWorktree` is the one that looks first. */
export async function removeWorktree(repository: Repository, path: string): Promise<void> {
  const remove = (): Promise<string> =>
    gitAmongWorktrees(repository, ['worktree', 'remove', '--force', '--force', path]);
  try {
    await remove();
  } catch (error) {
    const cause = describeError(error);
    if (/is not a working tree/.test(cause) && !existsSync(path)) return;
    if (/ended by SIG/.test(cause)) clearWorktreeDebris(repository, path);
    // git knows the worktree, but the lane damaged its `.git` file.
    if (!/validation failed/.test(cause)) throw error;
    rmSync(path, { recursive: true, force: true });
    await remove();
  }
}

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

// A git that is killed outright leaves its locks, and a worktree half registered. Until they are gone, every later
// try fails on them, and so may the user's own git.

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

function removeLocksIn(folder: string): void {
  for (const path of namesIn(folder)) if (path.endsWith('.lock')) rmSync(path, { force: true });
}

/** The folder of the worktree that an entry of `.git/worktrees` stands for. */
function folderOf(entry: string): string | null {
  try {
    return dirname(resolve(entry, readFileSync(join(entry, 'gitdir'), 'utf8').trim()));
  } catch {
    return null;
  }
}

/** For the worktrees at or under `place`, which no process may be using. One that omh finished making stays. */
export function clearWorktreeDebris({ commonDir }: Repository, place: string): void {
  if (!existsSync(dirname(place))) return;
  const within = join(realpathSync(dirname(place)), basename(place)) + sep;
  for (const entry of namesIn(join(commonDir, 'worktrees'))) {
    const folder = folderOf(entry);
    if (!folder || !(folder + sep).startsWith(within)) continue;
    if (existsSync(join(entry, 'omh.json')) && existsSync(folder)) removeLocksIn(entry);
    else if (!existsSync(join(entry, 'omh.json'))) {
      // An agent may have been started in the folder already, so it is emptied and not removed.
      for (const path of [...namesIn(folder), entry]) rmSync(path, { recursive: true, force: true });
    }
  }
}

/** For these refs and those under them, which no process may be moving. */
export function clearRefLocks({ commonDir }: Repository, refs: readonly string[]): void {
  for (const path of refs.map((ref) => join(commonDir, ref))) {
    if (namesIn(dirname(path)).includes(`${path}.lock`)) rmSync(`${path}.lock`, { force: true });
    removeLocksIn(path);
  }
}
