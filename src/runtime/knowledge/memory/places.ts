import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { statePath } from '../../base/paths.ts';
import { findCheckout } from '../../system/git/find-checkout.ts';

export interface Project {
  /** The main checkout. It names the project, and is the same in all of its worktrees. */
  readonly home: string;
  /** The checkout that holds the working directory. */
  readonly root: string;
}

/** Reads git's own pointers, as starting git would cost more than a recall. Outside git, the folder is the project. */
export function findProject(cwd: string): Project {
  const start = real(cwd);
  const checkout = findCheckout(start);
  if (!checkout) return { root: start, home: start };
  const { root, gitDir } = checkout;
  const pointer = join(gitDir, 'commondir');
  const common = real(existsSync(pointer) ? resolve(gitDir, readFileSync(pointer, 'utf8').trim()) : gitDir);
  return { root, home: basename(common) === '.git' ? dirname(common) : common };
}

/** Where a project's memory is kept, or the user's own for null. */
export function memoryDir(home: string | null): string {
  if (home === null) return statePath('memory', 'user');
  const name = basename(home).replace(/[^\p{L}\p{N}_-]+/gu, '-');
  return statePath('memory', 'projects', `${name.slice(0, 40)}-${shortHash(home)}`);
}

export const recordsDir = (home: string | null): string => join(memoryDir(home), 'records');

/** FNV-1a. Folder names on users' disks depend on it. */
function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (const byte of Buffer.from(text)) hash = Math.imul(hash ^ byte, 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, '0');
}

const real = (path: string): string => (existsSync(path) ? realpathSync(path) : resolve(path));
