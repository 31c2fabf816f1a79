import { InputError } from '../../base/errors.ts';
import { git } from '../../system/git/git.ts';
import { type Repository, resolveCommit } from '../../system/git/repository.ts';
import type { RunDefinition } from './definition.ts';

const MAIN_BRANCHES = ['refs/remotes/origin/HEAD', 'refs/heads/main', 'refs/heads/master'];

/** A run without lanes, which gates and proves work that exists: a commit, or else the files as they are. */
export async function verifyRun(
  repository: Repository,
  { ref, against }: { readonly ref?: string; readonly against?: string },
): Promise<{ definition: RunDefinition; baseRef: string }> {
  const commitOf = async (name: string, what: string): Promise<string> => {
    const commit = await resolveCommit(repository, name);
    if (commit) return commit;
    throw new InputError(
      `"${name}" names no commit in ${repository.root}.`,
      `Give ${what} a branch, a tag or a commit.`,
    );
  };
  const tip = await commitOf(ref ?? 'HEAD', 'omh verify');
  const named = against && (await commitOf(against, '--against'));
  const mains = await Promise.all(MAIN_BRANCHES.map((name) => resolveCommit(repository, name)));
  const other = named || (mains.find(Boolean) ?? tip);
  const fork = await git(repository, ['merge-base', other, tip], { accept: [1] });
  if (!fork) {
    throw new InputError(
      `${ref ?? 'HEAD'} shares no history with ${against ?? 'the main branch'}.`,
      'In a shallow clone, fetch more of it. Otherwise name another commit with --against.',
    );
  }
  // A commit that is on the main branch already is graded by itself.
  const baseRef = (ref && !named && fork === tip && (await resolveCommit(repository, `${tip}^`))) || fork;
  const goal = `Verify ${ref ?? 'the files as they are'} against ${against ?? baseRef.slice(0, 12)}`;
  return { definition: { workflow: 'verify', goal, nodes: [], subject: ref ? tip : 'files' }, baseRef };
}
