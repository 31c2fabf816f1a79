import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { digest } from '../../src/runtime/base/digest.ts';
import { makePrivateDir } from '../../src/runtime/base/files/atomic-write.ts';
import { omhCommand, packagePath } from '../../src/runtime/base/paths.ts';
import { OFFLINE_ENV } from '../../src/runtime/hermes/installation.ts';
import { PINNED_HERMES } from '../../src/runtime/hermes/locate.ts';
import { ensureVenv } from '../../src/runtime/hermes/venv.ts';

const VENV = packagePath('.cache', 'hermes');
const TRIALS = join('terminal', 'cache', 'trials');

/** The tests' own Hermes. `OMH_TEST_HERMES` runs the same tests on another release. */
export const TEST_HERMES: string = process.env.OMH_TEST_HERMES ?? join(VENV, 'bin', 'hermes');

const TRIAL_HOME = packagePath('node_modules', '.cache', 'omh-trial', digest(TEST_HERMES).slice(0, 8));

export async function installPinnedHermes(): Promise<void> {
  await ensureVenv(VENV, [PINNED_HERMES], (line) => console.error(line));
  const [program, ...args] = omhCommand('doctor', 'trial');
  const env = { PATH: process.env.PATH, ...OFFLINE_ENV, HOME: TRIAL_HOME, OMH_HERMES: TEST_HERMES };
  await execa(program, args, { env, extendEnv: false });
}

/** The trial is run once for all tests, as it is once for all of a user's runs. */
export function lendTrial(omhHome: string): void {
  const kept = join(TRIAL_HOME, '.omh', TRIALS);
  if (!existsSync(kept)) return;
  makePrivateDir(join(omhHome, TRIALS));
  cpSync(kept, join(omhHome, TRIALS), { recursive: true });
}

/** For the few things that Hermes does differently from one release on. */
export function isAtLeast(wanted: string): boolean {
  const kept = join(TRIAL_HOME, '.omh', TRIALS);
  const { release } = JSON.parse(readFileSync(join(kept, readdirSync(kept)[0] ?? ''), 'utf8'));
  return release.localeCompare(wanted, 'en', { numeric: true }) >= 0;
}
