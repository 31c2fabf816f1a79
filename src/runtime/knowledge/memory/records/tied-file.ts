import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { sha256 } from '../../../base/digest.ts';
import { InputError } from '../../../base/errors.ts';
import { plainLine } from '../../../base/text/plain-text.ts';
import { findProject } from '../places.ts';
import type { MemoryRecord } from './record.ts';

const MAX_HASHED_BYTES = 8 * 1024 * 1024;

/** The path from the project's root, which holds in all of its worktrees. */
export function tieTo(file: string, cwd: string): string {
  const path = resolve(cwd, file);
  const inside = existsSync(path) && statSync(path).isFile() && relative(findProject(cwd).root, realpathSync(path));
  if (inside && !inside.startsWith(`..${sep}`)) return inside;
  throw new InputError(`${plainLine(file)} is not a file of this project.`, 'Name a file that exists, or none.');
}

/** A very large file is known by its size alone. */
export function digestOf(root: string, file: string): string {
  try {
    const path = resolve(root, file);
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > MAX_HASHED_BYTES) return `size:${stats.size}`;
    return `sha256:${sha256(readFileSync(path)).slice(0, 16)}`;
  } catch {
    return 'missing';
  }
}

export function isStale({ file, digest }: MemoryRecord, root: string): boolean {
  return file !== null && digest !== null && digestOf(root, file) !== digest;
}
