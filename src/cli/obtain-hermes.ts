import { join } from 'node:path';
import { OmhError } from '../runtime/base/errors.ts';
import {
  findHermes,
  INSTALL_HERMES,
  PINNED_HERMES,
  PRIVATE_COPY,
  privateHermesDir,
  requireHermes,
} from '../runtime/hermes/locate.ts';
import { progress } from './output.ts';

/** The user's Hermes, or else a private copy, installed once they agree. `agreed` stands for that yes. */
export async function obtainHermes(agreed: boolean): Promise<string> {
  const found = findHermes();
  if (found) return found;

  const { canPrompt, confirm } = await import('./prompts.ts');
  if (!agreed && !canPrompt()) return requireHermes();
  const dir = privateHermesDir();
  if (!agreed) progress(`Hermes Agent is not installed. ${INSTALL_HERMES}\n${PRIVATE_COPY}`);
  if (!agreed && !(await confirm(`Install ${PINNED_HERMES} from PyPI into ${dir}?`, true))) {
    throw new OmhError('Nothing was installed.', "Run Hermes's installer, or set OMH_HERMES to the one you have.");
  }

  const { ensureVenv } = await import('../runtime/hermes/venv.ts');
  const { makePrivateDir } = await import('../runtime/base/files/atomic-write.ts');
  const started = Date.now();
  const inPlace = process.stderr.isTTY ? '\r\x1b[K' : null;
  makePrivateDir(dir);
  progress(`Installing ${PINNED_HERMES} into ${dir}; this takes about a minute.`);
  try {
    const bin = await ensureVenv(dir, [PINNED_HERMES], (step) => {
      const line = `  ${Math.round((Date.now() - started) / 1000)} s  ${step}`;
      process.stderr.write(inPlace ? inPlace + line.slice(0, process.stderr.columns - 1) : `${line}\n`);
    });
    return join(bin, 'hermes');
  } finally {
    process.stderr.write(inPlace ?? '');
  }
}
