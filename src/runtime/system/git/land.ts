import { existsSync, lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { OmhError } from '../../base/errors.ts';
import { listNames } from '../../base/text/words.ts';
import { changedFiles, type FileChange, touchedPaths } from './changes.ts';
import { commitTree, isAncestor, mergeTrees, treeOf } from './commits.ts';
import { git } from './git.ts';
import { withWorkingTree } from './main-checkout.ts';
import { checkedOutBranches, setBranch } from './refs.ts';
import { type Base, pinBase, type Repository, resolveCommit } from './repository.ts';
import { readStatus } from './status.ts';

export interface LandRequest {
  /** The verified result. */
  readonly commit: string;
  /** Where the user stood when the run began. Its branch is the target; after a detached start, HEAD is. */
  readonly base: Base;
  /** The snapshot that the lanes started from, if they did, and the copy list that it was made with. */
  readonly snapshot?: string | null;
  readonly copy?: readonly string[];
}

export type Landing =
  /** `branch`: the target moved but is not checked out. `files`: the work joined the user's uncommitted work. */
  | { readonly kind: 'landed'; readonly how: 'fast-forward' | 'branch' | 'files' | 'already' }
  /** Nothing changed. `commit` joins the target as it is now with the work: gate it, then land that. */
  | { readonly kind: 'moved'; readonly head: string; readonly commit: string };

const OPERATIONS = {
  MERGE_HEAD: 'merge',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  BISECT_LOG: 'bisect',
};

function refuseMidOperation(repository: Repository): void {
  const operation = Object.entries(OPERATIONS).find(([file]) => existsSync(join(repository.gitDir, file)))?.[1];
  if (operation) throw new OmhError(`A git ${operation} is under way here.`, 'Finish or abort it, then land again.');
}

function refuseOverlap(paths: readonly string[]): void {
  if (paths.length === 0) return;
  throw new OmhError(
    `Landing would overwrite your uncommitted changes to ${listNames([...new Set(paths)].sort(), 20)}.`,
    'Commit them or move them away, then land again. Nothing was changed.',
  );
}

/** Files that stand where the work adds one. git would overwrite an ignored file there without a word. */
function filesInTheWay(repository: Repository, changes: readonly FileChange[]): string[] {
  // Without regard to case, or on macOS a file would stand in the way of its own change of case.
  const replaced = changes.flatMap(({ before, kind }) =>
    kind === 'modified' ? [] : (before?.path.toLowerCase() ?? []),
  );
  const obstacle = (path: string, isParent: boolean): string | null => {
    if (path === '.') return null;
    const above = obstacle(dirname(path), true);
    if (above) return above;
    const stats = lstatSync(join(repository.root, path), { throwIfNoEntry: false });
    if (!stats) return null;
    return stats.isDirectory() && (isParent || replaced.some((old) => old.startsWith(`${path.toLowerCase()}/`)))
      ? null
      : path;
  };
  return changes
    .filter(({ kind }) => kind === 'added' || kind === 'renamed')
    .flatMap(({ path }) => obstacle(path, false) ?? [])
    .filter((path) => !replaced.includes(path.toLowerCase()));
}

/** The user's work was uncommitted and stays so: only files change, never the branch or the index. */
function landOnSnapshot(
  repository: Repository,
  snapshot: string,
  { commit, copy = [] }: LandRequest,
): Promise<Landing> {
  return withWorkingTree(repository, copy, async (tree, index) => {
    if (tree === (await treeOf(repository, commit))) return { kind: 'landed', how: 'already' };
    const since = touchedPaths(await changedFiles(repository, snapshot, tree));
    if (since.length > 0) {
      throw new OmhError(
        `Your files have changed since the snapshot that this run started from: ${listNames(since, 20)}.`,
        `Undo that and land again, or take the work unverified: git diff --binary ${snapshot.slice(0, 12)} ${commit.slice(0, 12)} | git apply`,
      );
    }
    refuseOverlap(filesInTheWay(repository, await changedFiles(repository, snapshot, commit)));
    const env = { GIT_INDEX_FILE: index };
    await git(repository, ['update-index', '-q', '--refresh'], { env });
    await git(repository, ['read-tree', '-m', '-u', snapshot, commit], { env });
    return { kind: 'landed', how: 'files' };
  });
}

/** If the user amended or dropped the base, only the work is carried over, so that old commits do not come back. */
async function joinWithTarget(
  repository: Repository,
  head: string,
  request: LandRequest,
  rewritten: boolean,
): Promise<string> {
  const { commit, base } = request;
  const target = base.branch ?? 'HEAD';
  const ours = rewritten ? await commitTree(repository, `${head}^{tree}`, [base.commit], target) : head;
  const { tree, clean, conflicts } = await mergeTrees(repository, ours, commit);
  if (!clean) {
    throw new OmhError(
      `${target} has moved since the run began, and conflicts with its work in ${listNames(conflicts, 20)}.`,
      `Run it again from here, or merge by hand: git merge ${commit.slice(0, 12)}`,
    );
  }
  return commitTree(repository, tree, rewritten ? [head] : [head, commit], `Merge omh's work into ${target}`);
}

/** Brings verified work into the user's checkout, or throws the reason and changes nothing. It never stashes. */
export async function land(repository: Repository, request: LandRequest): Promise<Landing> {
  const { commit, base, snapshot } = request;
  refuseMidOperation(repository);
  if (snapshot && snapshot !== base.commit) return landOnSnapshot(repository, snapshot, request);

  const current = await pinBase(repository);
  const elsewhere = base.branch !== current.branch ? base.branch : null;
  const head = elsewhere ? await resolveCommit(repository, `refs/heads/${elsewhere}`) : current.commit;
  if (!head) {
    throw new OmhError(
      `The branch ${elsewhere}, where this run began, no longer exists.`,
      `Create it again, or merge by hand: git merge ${commit.slice(0, 12)}`,
    );
  }
  if (await isAncestor(repository, commit, head)) return { kind: 'landed', how: 'already' };
  const holder = elsewhere && (await checkedOutBranches(repository)).get(`refs/heads/${elsewhere}`);
  if (holder) {
    throw new OmhError(
      `${elsewhere} is checked out in another worktree: ${holder}`,
      'Switch that worktree to another branch, then land again.',
    );
  }

  const rewritten =
    head !== base.commit &&
    !(await isAncestor(repository, base.commit, head)) &&
    (await isAncestor(repository, base.commit, commit));
  const moved = rewritten || !(await isAncestor(repository, head, commit));
  const result = moved ? await joinWithTarget(repository, head, request, rewritten) : commit;
  if (!elsewhere) {
    const [changes, { entries }] = await Promise.all([changedFiles(repository, head, result), readStatus(repository)]);
    const touched = new Set(touchedPaths(changes));
    const edited = entries.map(({ path }) => path).filter((path) => touched.has(path));
    refuseOverlap([...edited, ...filesInTheWay(repository, changes)]);
  }
  if (moved) return { kind: 'moved', head, commit: result };

  if (elsewhere) {
    await setBranch(repository, elsewhere, commit);
    return { kind: 'landed', how: 'branch' };
  }
  const flags = ['--ff-only', '--no-squash', '--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures'];
  await git(repository, ['merge', '--quiet', ...flags, commit], { env: { GIT_REFLOG_ACTION: 'omh land' } });
  return { kind: 'landed', how: 'fast-forward' };
}
