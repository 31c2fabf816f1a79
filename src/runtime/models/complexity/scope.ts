import { statSync } from 'node:fs';
import { isAbsolute, relative, resolve } from 'node:path';
import { passageOf, possiblePaths } from './words.ts';

/**
 * How many of a repository's files match the globs or lie in a folder that the request names.
 * Undefined when there is nothing to count, or no repository to ask.
 */
export async function filesInScope(
  cwd: string,
  text: string,
  globs: readonly string[] = [],
): Promise<number | undefined> {
  const folders = possiblePaths(passageOf(text).ask).filter((path) => isFolderWithin(cwd, path));
  const pathspecs = [...globs.map((glob) => `:(glob)${glob}`), ...folders.map((folder) => `:(literal)${folder}`)];
  if (pathspecs.length === 0) return undefined;
  // Loaded late: most requests name no folder, and start-up is measured.
  const { spawnSync } = await import('node:child_process');
  const { status, stdout } = spawnSync(
    'git',
    ['-c', 'core.fsmonitor=false', 'ls-files', '-z', '--cached', '--others', '--exclude-standard', '--', ...pathspecs],
    { cwd, encoding: 'latin1', maxBuffer: 256 * 1024 * 1024, timeout: 5000 },
  );
  return status === 0 ? stdout.split('\0').length - 1 : undefined;
}

function isFolderWithin(cwd: string, path: string): boolean {
  const inside = relative(cwd, resolve(cwd, path));
  if (inside === '' || inside.startsWith('..') || isAbsolute(inside)) return false;
  try {
    return statSync(resolve(cwd, path)).isDirectory();
  } catch {
    return false;
  }
}
