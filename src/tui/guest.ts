import { spawn } from 'node:child_process';
import { omhCommand } from '../runtime/base/paths.ts';

/** Runs an omh command on the real terminal, which the caller has released. Returns a notice if it failed. */
export function runGuest(words: readonly string[], leaving: AbortSignal): Promise<string | null> {
  const [program, ...args] = omhCommand(...words);
  const { OMH_AGENT, OMH_CALLING_CHAT, ...env } = process.env;
  const guest = spawn(program, args, { stdio: 'inherit', env, signal: leaving, killSignal: 'SIGHUP' });
  return new Promise((resolve) => {
    // `close` follows an error too.
    guest.on('error', () => {});
    guest.on('close', (code) => resolve(code === 0 ? null : `omh ${words[0]} did not finish; its reason is above`));
  });
}
