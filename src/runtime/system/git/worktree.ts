import { existsSync, readdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { describeError, OmhError } from '../../base/errors.ts';
import { makePrivateDir } from '../../base/files/atomic-write.ts';
import { createQueue } from '../processes/queue.ts';
import { copyListedFiles } from './copy-list.ts';
import { clearWorktreeDebris } from './crash-debris.ts';
import { type Checkout, git, gitAmongWorktrees } from './git.ts';
import type { Repository } from './repository.ts';
import { copyIndex } from './scratch-index.ts';
import { checkOutSubmodules } from './submodules.ts';
import { ownIndex, readNotes, writeNotes } from './worktree-notes.ts';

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
