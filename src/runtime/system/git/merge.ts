import { randomUUID } from 'node:crypto';
import { statePath } from '../../base/paths.ts';
import { commitTree, OMH_IDENTITY } from './commits.ts';
import { git, runGit, splitFields } from './git.ts';
import type { Repository } from './repository.ts';
import { createWorktree, removeWorktree } from './worktree.ts';

export type Merge =
  | { readonly kind: 'merged'; readonly commit: string }
  | {
      readonly kind: 'conflict';
      /** The commit that would not go in, and the merge of those before it. */
      readonly commit: string;
      readonly onto: string;
      readonly files: readonly string[];
    };

interface MergedTree {
  readonly tree: string;
  readonly clean: boolean;
  readonly conflicts: readonly string[];
}

/** For git before 2.38, which cannot merge without files. */
async function mergeInWorktree(repository: Repository, ours: string, theirs: string): Promise<MergedTree> {
  const worktree = await createWorktree(repository, { path: statePath('merges', randomUUID()), commit: ours });
  try {
    const flags = ['--no-commit', '--no-ff', '--no-verify-signatures', '--no-rerere-autoupdate'];
    const { exitCode } = await runGit(worktree, ['merge', ...flags, theirs], { env: OMH_IDENTITY, accept: [1] });
    const conflicts = splitFields(await git(worktree, ['diff-files', '-z', '--name-only', '--diff-filter=U']));
    await git(worktree, ['add', '--update']);
    return { tree: await git(worktree, ['write-tree']), clean: exitCode === 0, conflicts: [...new Set(conflicts)] };
  } finally {
    await removeWorktree(repository, worktree.root);
  }
}

export async function mergeTrees(repository: Repository, ours: string, theirs: string): Promise<MergedTree> {
  const args = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ours, theirs];
  const { exitCode, stdout } = await runGit(repository, args, { accept: [1, 129] });
  if (exitCode === 129) return mergeInWorktree(repository, ours, theirs);
  const [tree = '', ...conflicts] = splitFields(stdout.toString());
  return { tree, clean: exitCode === 0, conflicts };
}

/**
 * Merges full commit ids in the order given, touching no branch or file. A commit that another already holds is
 * skipped, so a chain of lanes needs no merge commit. The result is kept by no ref until the caller makes one.
 */
export async function mergeCommits(
  repository: Repository,
  commits: readonly string[],
  message: string,
): Promise<Merge> {
  let tips = [...new Set(commits)];
  if (tips.length > 1) {
    const independent = new Set((await git(repository, ['merge-base', '--independent', ...tips])).split('\n'));
    tips = tips.filter((commit) => independent.has(commit));
  }
  let [onto, ...others] = tips;
  if (onto === undefined) throw new Error('mergeCommits needs at least one full commit id');
  for (const commit of others) {
    const { tree, clean, conflicts } = await mergeTrees(repository, onto, commit);
    if (!clean) return { kind: 'conflict', commit, onto, files: conflicts };
    onto = await commitTree(repository, tree, [onto, commit], message);
  }
  return { kind: 'merged', commit: onto };
}
