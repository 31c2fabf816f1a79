import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { OmhError } from '../base/errors.ts';
import { INSTALLED_MARK } from './locate.ts';

const PYTHONS = ['python3.11', 'python3.12', 'python3.13', 'python3', 'python'];
const IS_SUPPORTED = 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] < (3, 14))';

/** Makes sure that a virtual environment holds these packages, and returns its `bin` folder. */
export async function ensureVenv(dir: string, packages: string[], onProgress: (line: string) => void): Promise<string> {
  const bin = resolve(dir, 'bin');
  const mark = join(dir, INSTALLED_MARK);
  const wanted = packages.join(' ');
  if (existsSync(mark) && readFileSync(mark, 'utf8') === wanted) return bin;

  const python = await findPython();
  try {
    onProgress(`Making a Python environment in ${dir}`);
    await execa(python, ['-m', 'venv', '--clear', dir], { all: true });
    const pip = ['-m', 'pip', 'install', '--disable-pip-version-check', '--progress-bar', 'off', ...packages];
    for await (const line of execa(join(bin, 'python'), pip, { all: true })) {
      const step = /^(?:Collecting [\w.-]+|Installing collected packages)/.exec(line);
      if (step) onProgress(step[0]);
    }
  } catch (error) {
    rmSync(dir, { recursive: true, force: true });
    const lastLines = ((error as { all?: string }).all ?? String(error)).trim().split('\n').slice(-4).join('\n');
    throw new OmhError(
      `${wanted} could not be installed:\n${lastLines}`,
      'Check that pip can reach its index and that Python has its venv module (python3-venv on Debian), then try again.',
    );
  }
  // Written last, so that an interrupted install is never taken for a whole one.
  writeFileSync(mark, wanted);
  return bin;
}

async function findPython(): Promise<string> {
  for (const python of PYTHONS) {
    if (!(await execa(python, ['-c', IS_SUPPORTED], { reject: false })).failed) return python;
  }
  throw new OmhError('No Python from 3.11 to 3.13 is on PATH.', 'Install Python 3.11, then try again.');
}
