import { spawn } from 'node:child_process';
import { omhCommand } from '../../base/paths.ts';

/** Starts an omh command that nobody waits for. */
export function startInBackground(words: readonly string[], env: NodeJS.ProcessEnv = process.env): void {
  const [program, ...args] = omhCommand(...words);
  spawn(program, args, { detached: true, stdio: 'ignore', env })
    .on('error', () => {})
    .unref();
}
