import { setTimeout as sleep } from 'node:timers/promises';
import { packagePath } from '../../base/paths.ts';
import { startWarded, type WardedProcess } from '../process/warded-process.ts';

const PROBE_TIMEOUT_MS = 30_000;

export interface LateProcess extends WardedProcess {
  /** Turns the waiting process into this program. */
  become(cwd: string, argv: readonly string[]): void;
}

/**
 * A process that has its id and its warden now, and its program later. An executor takes the route as arguments
 * and reads the project as it starts, so it cannot start before its task.
 */
export async function startLate(env: Record<string, string>): Promise<LateProcess> {
  const child = await startWarded(['bash', '--norc', packagePath('data', 'start-later.sh')], env);
  return {
    ...child,
    become(cwd, argv) {
      const words = [cwd, ...argv];
      if (words.some((word) => word.includes('\0'))) throw new Error('An argument holds a NUL character.');
      child.side.end(words.map((word) => `${word}\0`).join('')).resume();
    },
  };
}

/** Starts an executor only to ask it something, and ends it. */
export async function consult<T>(env: Record<string, string>, ask: (child: LateProcess) => Promise<T>): Promise<T> {
  const child = await startLate(env);
  const silence = sleep(PROBE_TIMEOUT_MS, 'gave no answer.', { ref: false });
  const failure = Promise.race([child.ended, silence]).then((how) => Promise.reject(new Error(`It ${how}`)));
  try {
    return await Promise.race([failure, ask(child)]);
  } finally {
    await child.end('gently');
  }
}
