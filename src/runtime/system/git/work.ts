import { join } from 'node:path';
import { OmhError } from '../../base/errors.ts';
import { listNames } from '../../base/text/words.ts';
import { isCache } from './by-products.ts';
import { changedFiles, type FileChange } from './changes.ts';
import { commitTree, isAncestor, treeOf } from './commits.ts';
import { git, splitFields } from './git.ts';
import { copyIndex, withScratchIndex, writeTree } from './scratch-index.ts';
import { fileStamp, readStatus, type Status, type StatusEntry } from './status.ts';
import { unreachableSubmodules } from './submodules.ts';
import { ownIndex, readNotes, type Worktree, type WorktreeNotes, writeNotes } from './worktree.ts';

export interface Work {
  /** The start commit itself when the lane changed nothing. */
  readonly commit: string;
  readonly tree: string;
  /** Since the worktree's start, over all attempts. */
  readonly changes: readonly FileChange[];
}

function workTest(worktree: Worktree, { copied, setAside }: WorktreeNotes): (path: string, isNew: boolean) => boolean {
  const neverCommitted = new Set(copied);
  return (path, isNew) =>
    !neverCommitted.has(path) &&
    !(isNew && isCache(path)) &&
    !(Object.hasOwn(setAside, path) && setAside[path] === fileStamp(worktree, path));
}

/** What differs from omh's last commit there. `entries` is somebody's work; all else joins `ignored`. */
export async function pendingWork(worktree: Worktree, index: string = ownIndex(worktree)): Promise<Status> {
  const isWork = workTest(worktree, readNotes(worktree));
  const status = await readStatus(worktree, index);
  const entries: StatusEntry[] = [];
  const ignored = [...status.ignored];
  for (const entry of status.entries.filter(({ unstaged }) => unstaged)) {
    if (isWork(entry.path, entry.untracked)) entries.push(entry);
    else ignored.push(entry.path);
  }
  return { head: status.head, entries, ignored };
}

/** A worktree's files at one moment. */
export interface Content extends Status {
  /** The tree that they would make if committed now. */
  readonly tree: string;
}

/** Hashes the worktree's files, committed or not. It changes nothing that the lane can see. */
export async function readContent(worktree: Worktree): Promise<Content> {
  const status = await pendingWork(worktree);
  const tree = await withScratchIndex(worktree, ownIndex(worktree), (index) =>
    writeTree(worktree, index, status.entries),
  );
  return { ...status, tree };
}

/** Declares files not to be the lane's work. After the set-up command, call it with no paths: all that is new. */
export async function setAside(worktree: Worktree, paths?: readonly string[]): Promise<void> {
  const chosen = paths ?? (await pendingWork(worktree)).entries.map(({ path }) => path);
  if (chosen.length === 0) return;
  const notes = readNotes(worktree);
  const stamps = Object.fromEntries(chosen.map((path) => [path, fileStamp(worktree, path)]));
  writeNotes(worktree, { ...notes, setAside: { ...notes.setAside, ...stamps } });
}

/** A lane's own commits are kept, unless they rewrote the start or hold a file that is not its work. */
async function chooseParent(worktree: Worktree, head: string, notes: WorktreeNotes): Promise<string> {
  const { tip } = notes;
  if (head === tip || !/^[0-9a-f]+$/.test(head) || !(await isAncestor(worktree, tip, head))) return tip;
  const args = ['log', '-z', '-m', '--format=', '--name-only', '--no-renames', '--no-show-signature'];
  const isWork = workTest(worktree, notes);
  return splitFields(await git(worktree, [...args, `${tip}..${head}`])).every((path) => isWork(path, true))
    ? head
    : tip;
}

function refuseSubmoduleWork(paths: readonly string[]): void {
  if (paths.length === 0) return;
  throw new OmhError(
    `The lane changed files inside another repository (${listNames(paths)}), which this one's commits cannot hold.`,
    'Start omh inside that repository to work on it.',
  );
}

/** Points HEAD and git's index at omh's commit, without moving a branch that the lane may have checked out. */
async function adopt(worktree: Worktree, commit: string, index: string, ref: string): Promise<void> {
  const input = `option no-deref\nupdate HEAD ${commit}\nupdate ${ref} ${commit}\n`;
  await git(worktree, ['update-ref', '--stdin'], { input });
  copyIndex(index, ownIndex(worktree));
  copyIndex(index, join(worktree.gitDir, 'index'));
  writeNotes(worktree, { ...readNotes(worktree), tip: commit });
}

/** Commits all that the lane did, whether or not it committed, and keeps the commit under `ref`. */
export function commitWork(worktree: Worktree, { message, ref }: { message: string; ref: string }): Promise<Work> {
  const notes = readNotes(worktree);
  return withScratchIndex(worktree, ownIndex(worktree), async (index) => {
    let { head, entries } = await pendingWork(worktree, index);
    const parent = await chooseParent(worktree, head, notes);
    if (parent !== notes.tip) {
      // The lane's commits may track files that are otherwise ignored.
      await git(worktree, ['read-tree', '--reset', parent], { env: { GIT_INDEX_FILE: index } });
      ({ entries } = await pendingWork(worktree, index));
    }
    refuseSubmoduleWork(entries.filter(({ dirtySubmodule }) => dirtySubmodule).map(({ path }) => path));
    const tree = await writeTree(worktree, index, entries);
    if (head === notes.start && notes.tip === notes.start && entries.length === 0) {
      return { commit: notes.start, tree, changes: [] };
    }
    const changes = await changedFiles(worktree, notes.start, tree);
    refuseSubmoduleWork(await unreachableSubmodules(worktree.root, changes));
    const unchanged = parent === notes.start ? changes.length === 0 : tree === (await treeOf(worktree, parent));
    const commit = unchanged ? parent : await commitTree(worktree, tree, [parent], message);
    await adopt(worktree, commit, index, ref);
    return { commit, tree, changes };
  });
}
