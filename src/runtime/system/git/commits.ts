import { plainText } from '../../base/text/plain-text.ts';
import { maskSecrets } from '../../base/text/secrets.ts';
import type { Variables } from '../processes/environment.ts';
import { type Checkout, git, runGit } from './git.ts';

/** Stands in when the user has told git no name or address. */
export const OMH_IDENTITY: Variables = {
  GIT_AUTHOR_NAME: 'omh',
  GIT_AUTHOR_EMAIL: 'omh@localhost',
  GIT_COMMITTER_NAME: 'omh',
  GIT_COMMITTER_EMAIL: 'omh@localhost',
};

/** Makes a commit without moving any branch, running a hook or asking for a signature. */
export async function commitTree(
  checkout: Checkout,
  tree: string,
  parents: readonly string[],
  message: string,
): Promise<string> {
  const args = ['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), tree];
  const input = `${maskSecrets(plainText(message)).trim()}\n`;
  return (await git(checkout, args, { input, accept: [128] })) || git(checkout, args, { input, env: OMH_IDENTITY });
}

export function treeOf(checkout: Checkout, commit: string): Promise<string> {
  return git(checkout, ['rev-parse', '--verify', `${commit}^{tree}`]);
}

/** True also when the two are the same commit. */
export async function isAncestor(checkout: Checkout, ancestor: string, commit: string): Promise<boolean> {
  return (await runGit(checkout, ['merge-base', '--is-ancestor', ancestor, commit], { accept: [1] })).exitCode === 0;
}

/** The contents of objects, named by id or as `COMMIT:PATH`, in one process. Null for one that is missing. */
export async function readBlobs(checkout: Checkout, names: readonly string[]): Promise<(string | null)[]> {
  if (names.length === 0) return [];
  const { stdout } = await runGit(checkout, ['cat-file', '--batch'], { input: `${names.join('\n')}\n` });
  let position = 0;
  return names.map(() => {
    const start = stdout.indexOf('\n', position) + 1;
    const size = /^[0-9a-f]+ \w+ (\d+)\n$/.exec(stdout.toString('utf8', position, start))?.[1];
    position = size === undefined ? start : start + Number(size) + 1;
    return size === undefined ? null : new TextDecoder().decode(stdout.subarray(start, position - 1));
  });
}
