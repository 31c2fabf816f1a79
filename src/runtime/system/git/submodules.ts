import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { OmhError } from '../../base/errors.ts';
import { type FileChange, SUBMODULE_MODE } from './changes.ts';
import { git, splitFields } from './git.ts';

async function listSubmodules(root: string): Promise<{ readonly path: string; readonly commit: string }[]> {
  if (!existsSync(join(root, '.gitmodules'))) return [];
  return splitFields(await git(root, ['ls-files', '--stage', '-z'])).flatMap((entry) => {
    const [, commit, path] = /^160000 (\w+) \d\t(.*)$/s.exec(entry) ?? [];
    return commit && path ? [{ path, commit }] : [];
  });
}

/**
 * Checks each submodule out at its recorded commit, and returns a warning for each that it could not.
 * They come from the user's own copies, which needs no network and changes no config.
 */
export async function checkOutSubmodules(source: string, root: string, prefix = ''): Promise<string[]> {
  const warnings: string[] = [];
  for (const { path, commit } of await listSubmodules(root)) {
    const [from, to] = [join(source, path), join(root, path)];
    const warn = (cause: string): number =>
      warnings.push(
        `The submodule ${prefix}${path} is missing from this lane: ${cause}. ` +
          'Run `git submodule update --init --recursive` in your checkout.',
      );
    if (!existsSync(join(from, '.git'))) {
      warn('it is not checked out in yours');
      continue;
    }
    try {
      await git(from, ['cat-file', '-e', commit]);
      await git(root, ['-c', 'protocol.file.allow=always', 'clone', '--quiet', '--shared', '--no-checkout', from, to]);
      await git(to, ['checkout', '--quiet', '--detach', commit]);
      warnings.push(...(await checkOutSubmodules(from, to, `${prefix}${path}/`)));
    } catch (error) {
      if (!(error instanceof OmhError)) throw error;
      warn(`its commit ${commit.slice(0, 12)} could not be taken from your copy`);
    }
  }
  return warnings;
}

/** Repositories inside a worktree that these changes point at, and that nobody could check out once it is gone. */
export async function unreachableSubmodules(root: string, changes: readonly FileChange[]): Promise<string[]> {
  const declared = changes.some(({ path }) => path === '.gitmodules');
  const paths: string[] = [];
  for (const { kind, path, after } of changes) {
    if (after?.mode !== SUBMODULE_MODE || !existsSync(join(root, path, '.git'))) continue;
    const holders = await git(join(root, path), [
      'for-each-ref',
      '--contains',
      after.blob,
      'refs/remotes',
      'refs/tags',
    ]);
    if (!holders || (kind === 'added' && !declared)) paths.push(path);
  }
  return paths;
}
