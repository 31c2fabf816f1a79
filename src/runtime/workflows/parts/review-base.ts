import { InputError } from '../../base/errors.ts';
import { plainLine } from '../../base/text/plain-text.ts';
import { git } from '../../system/git/git.ts';
import { readCheckoutState } from '../../system/git/main-checkout.ts';
import { type Repository, resolveCommit } from '../../system/git/repository.ts';

const TRUNKS = ['origin/HEAD', 'main', 'master'];

/** Where "the current changes" begin: before uncommitted work, else where the branch left the trunk, else a commit ago. */
export async function reviewBase(repository: Repository, against: string | undefined): Promise<string> {
  const head = await resolveCommit(repository, 'HEAD');
  const forkFrom = async (ref: string): Promise<string | null> => {
    const commit = await resolveCommit(repository, ref);
    return commit && git(repository, ['merge-base', commit, 'HEAD']).catch(() => commit);
  };
  if (against !== undefined) {
    const fork = await forkFrom(against);
    if (fork) return fork;
    throw new InputError(`"${plainLine(against)}" names no commit.`, 'Give --against a branch, a tag or a commit.');
  }
  if (head && Object.keys((await readCheckoutState(repository)).uncommitted).length > 0) return head;
  for (const ref of [...TRUNKS, 'HEAD^']) {
    const fork = await forkFrom(ref);
    if (fork && fork !== head) return fork;
  }
  throw new InputError('There are no changes to review.', 'Make one first, or use audit for the whole project.');
}
