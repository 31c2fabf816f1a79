import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { packagePath } from '../../src/runtime/base/paths.ts';

const PINNED = { '@anthropic-ai/claude-code': '2.1.358', '@openai/codex': '0.177.3' };

const FOLDER = packagePath('.cache', `executors-${Object.values(PINNED).join('-')}`);

export const pinnedExecutor = (name: string): string => join(FOLDER, 'node_modules', '.bin', name);

/** They take 700 MB, so they are no dependency. The folder gets its name last, so a broken install is never used. */
export async function installPinnedExecutors(): Promise<void> {
  if (existsSync(FOLDER)) return;
  console.error('Installing Claude Code and Codex for the tests.');
  mkdirSync(packagePath('.cache'), { recursive: true });
  const cwd = mkdtempSync(`${FOLDER}.`);
  try {
    writeFileSync(join(cwd, 'package.json'), JSON.stringify({ private: true, dependencies: PINNED }));
    const flags = ['--include=optional', '--ignore-scripts=false', '--no-audit', '--no-fund'];
    await execa('npm', ['install', '--prefix', cwd, ...flags], { cwd });
    if (!existsSync(FOLDER)) renameSync(cwd, FOLDER);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
