import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { OMH_IDENTITY } from '../system/git/commits.ts';
import { git } from '../system/git/git.ts';
import type { Files, Task } from './tasks.ts';

/** Lends a new private folder to `work`, and removes it afterwards. */
export async function inScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'trial-')));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

export function writeFiles(folder: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** The repository that every arm starts from: one commit, with the visible tests and no others. */
export async function makeRepository(folder: string, { files, tests }: Task): Promise<void> {
  mkdirSync(folder);
  writeFiles(folder, { ...files, ...tests });
  await git(folder, ['init', '--quiet', '--template=', '--initial-branch=main']);
  await git(folder, ['add', '--all', '--force']);
  const commit = ['commit', '--quiet', '--allow-empty', '--no-gpg-sign', '--message', 'Start'];
  await git(folder, commit, { env: OMH_IDENTITY });
}
