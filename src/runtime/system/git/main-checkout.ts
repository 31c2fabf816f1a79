import { lstatSync } from 'node:fs';
import { join, sep } from 'node:path';
import { statePath } from '../../base/paths.ts';
import { isCache } from './by-products.ts';
import { changedFiles, touchedPaths } from './changes.ts';
import { commitTree, treeOf } from './commits.ts';
import { matchGlobs } from './globs.ts';
import { keepCommit } from './refs.ts';
import type { Repository } from './repository.ts';
import { withScratchIndex, writeTree } from './scratch-index.ts';
import { fileStamp, readStatus } from './status.ts';

/** Enough of the user's checkout to tell later what changed in it. Plain data, so it can be stored. */
export interface CheckoutState {
  readonly head: string;
  /** Edited, staged and untracked files, each with a stamp of its last write. */
  readonly uncommitted: Readonly<Record<string, string>>;
}

/** Untracked, yet not the user's work: caches, and omh's own state if its home is inside the repository. */
function isIncidental({ root }: Repository, path: string): boolean {
  return isCache(path) || join(root, path).startsWith(statePath() + sep);
}

export async function readCheckoutState(repository: Repository): Promise<CheckoutState> {
  const { head, entries } = await readStatus(repository);
  const paths = entries
    .filter(({ path, untracked }) => !(untracked && isIncidental(repository, path)))
    .map(({ path }) => path);
  return { head, uncommitted: Object.fromEntries(paths.map((path) => [path, fileStamp(repository, path)])) };
}

/** The files that were written or committed in the user's checkout since `earlier`. Ignored files are not seen. */
export async function changedSince(repository: Repository, earlier: CheckoutState): Promise<string[]> {
  const now = await readCheckoutState(repository);
  const committed = touchedPaths(await changedFiles(repository, earlier.head, now.head));
  const written = Object.keys({ ...earlier.uncommitted, ...now.uncommitted }).filter(
    (path) => earlier.uncommitted[path] !== now.uncommitted[path],
  );
  return [...new Set([...committed, ...written])].sort();
}

/** Lends an index and a tree of the files as they are on disk, without caches, nested repositories or the copy list. */
export function withWorkingTree<T>(
  repository: Repository,
  copy: readonly string[],
  use: (tree: string, index: string, head: string) => Promise<T>,
): Promise<T> {
  const isCopied = matchGlobs(copy);
  const belongs = (path: string): boolean =>
    !isIncidental(repository, path) &&
    !isCopied(path) &&
    !lstatSync(join(repository.root, path), { throwIfNoEntry: false })?.isDirectory();
  return withScratchIndex(repository, join(repository.gitDir, 'index'), async (index) => {
    const { head, entries } = await readStatus(repository, index);
    const edits = entries.filter(({ path, unstaged, untracked }) => (untracked ? belongs(path) : unstaged));
    return use(await writeTree(repository, index, edits), index, head);
  });
}

/**
 * A commit on top of HEAD that holds the uncommitted work, or HEAD itself if there is none.
 * The user's index, files, branch and stash stay as they are.
 */
export function snapshotCheckout(
  repository: Repository,
  { ref, copy = [] }: { readonly ref: string; readonly copy?: readonly string[] },
): Promise<string> {
  return withWorkingTree(repository, copy, async (tree, _index, head) => {
    if (tree === (await treeOf(repository, head))) return head;
    const snapshot = await commitTree(repository, tree, [head], 'Snapshot of uncommitted work');
    await keepCommit(repository, ref, snapshot);
    return snapshot;
  });
}
