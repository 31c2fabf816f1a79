import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode } from '../base/errors.ts';
import { makePrivateDir, writeAtomically } from '../base/files/atomic-write.ts';
import { statePath } from '../base/paths.ts';

export const installedPluginDir = (home: string): string => join(home, 'plugins', 'omh');

/** The Python original's plugin has the same name as ours. Whatever holds that place without our link file is not ours. */
export function hasOriginalPlugin(home: string): boolean {
  const dir = installedPluginDir(home);
  return existsSync(join(dir, '__init__.py')) && !existsSync(join(dir, 'link.json'));
}

/** Moves the original's plugin, whole, to where it can be put back from. Returns that place. */
export function setOriginalAside(home: string): string {
  const from = installedPluginDir(home);
  const to = statePath('replaced', new Date().toISOString().replaceAll(':', '-'), 'omh');
  makePrivateDir(dirname(to));
  writeAtomically(join(dirname(to), 'origin.json'), `${JSON.stringify({ version: 1, from })}\n`);
  move(from, to);
  return to;
}

export interface ReplacedOriginal {
  /** Where it stood in a Hermes home. */
  readonly from: string;
  readonly keptAt: string;
}

/** The plugins that were moved aside, newest first. */
export function replacedOriginals(): ReplacedOriginal[] {
  const dir = statePath('replaced');
  return (existsSync(dir) ? readdirSync(dir).sort().reverse() : []).flatMap((name) => {
    const keptAt = join(dir, name, 'omh');
    try {
      const { from } = JSON.parse(readFileSync(join(dir, name, 'origin.json'), 'utf8'));
      return typeof from === 'string' && lstatSync(keptAt) ? { from, keptAt } : [];
    } catch {
      return [];
    }
  });
}

export function putOriginalBack({ from, keptAt }: ReplacedOriginal): void {
  mkdirSync(dirname(from), { recursive: true });
  move(keptAt, from);
  rmSync(dirname(keptAt), { recursive: true });
}

function move(from: string, to: string): void {
  try {
    renameSync(from, to);
  } catch (error) {
    if (errorCode(error) !== 'EXDEV') throw error;
    cpSync(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
    rmSync(from, { recursive: lstatSync(from).isDirectory() });
  }
}
