import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readUserText } from '../../base/files/user-text.ts';
import type { Checkout } from './git.ts';

/** The checkout that holds a folder, found without starting git. As for git, a `.git` with no HEAD behind it is none. */
export function findCheckout(folder: string): Checkout | null {
  for (let root = resolve(folder); ; root = dirname(root)) {
    const gitDir = gitDirOf(root);
    if (gitDir && existsSync(join(gitDir, 'HEAD'))) return { root, gitDir };
    if (root === dirname(root)) return null;
  }
}

function gitDirOf(root: string): string | null {
  const path = join(root, '.git');
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return path;
    const target = /^gitdir: *(.+)/.exec(readUserText(path) ?? '')?.[1];
    return target ? resolve(root, target.trim()) : null;
  } catch {
    return null;
  }
}
