import { existsSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import type { Repository } from './repository.ts';

// A git that is killed outright leaves its locks, and a worktree half registered. Until they are gone, every later
// try fails on them, and so may the user's own git.

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

function removeLocksIn(folder: string): void {
  for (const path of namesIn(folder)) if (path.endsWith('.lock')) rmSync(path, { force: true });
}

/** The folder of the worktree that an entry of `.git/worktrees` stands for. */
function folderOf(entry: string): string | null {
  try {
    return dirname(resolve(entry, readFileSync(join(entry, 'gitdir'), 'utf8').trim()));
  } catch {
    return null;
  }
}

/** For the worktrees at or under `place`, which no process may be using. One that omh finished making stays. */
export function clearWorktreeDebris({ commonDir }: Repository, place: string): void {
  if (!existsSync(dirname(place))) return;
  const within = join(realpathSync(dirname(place)), basename(place)) + sep;
  for (const entry of namesIn(join(commonDir, 'worktrees'))) {
    const folder = folderOf(entry);
    if (!folder || !(folder + sep).startsWith(within)) continue;
    if (existsSync(join(entry, 'omh.json')) && existsSync(folder)) removeLocksIn(entry);
    else if (!existsSync(join(entry, 'omh.json'))) {
      // An agent may have been started in the folder already, so it is emptied and not removed.
      for (const path of [...namesIn(folder), entry]) rmSync(path, { recursive: true, force: true });
    }
  }
}

/** For these refs and those under them, which no process may be moving. */
export function clearRefLocks({ commonDir }: Repository, refs: readonly string[]): void {
  for (const path of refs.map((ref) => join(commonDir, ref))) {
    if (namesIn(dirname(path)).includes(`${path}.lock`)) rmSync(`${path}.lock`, { force: true });
    removeLocksIn(path);
  }
}
