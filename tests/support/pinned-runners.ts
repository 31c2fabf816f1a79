import { join } from 'node:path';
import { packagePath } from '../../src/runtime/base/paths.ts';
import { ensureVenv } from '../../src/runtime/hermes/venv.ts';
import { installPackages } from './pinned-executors.ts';

const PINNED = { jest: '30.5.2', mocha: '11.8.0', ava: '6.4.1' };
const FOLDER = packagePath('.cache', `runners-${Object.values(PINNED).join('-')}`);
const VENV = packagePath('.cache', 'pytest');

export const RUNNER_MODULES = join(FOLDER, 'node_modules');
export const PYTEST_BIN = join(VENV, 'bin');

export async function installPinnedRunners(): Promise<void> {
  await Promise.all([installPackages(FOLDER, PINNED), ensureVenv(VENV, ['pytest==9.2.0'], console.error)]);
}
