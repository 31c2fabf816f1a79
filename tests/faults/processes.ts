import { setTimeout as sleep } from 'node:timers/promises';
import { listPids, readProc } from '../../src/runtime/system/processes/identity.ts';

export interface SceneProcess {
  readonly pid: number;
  readonly command: string;
}

/** The processes that descend from one scene. They are known by a folder on their PATH, the one variable that all keep. */
export function processesMarked(mark: string): SceneProcess[] {
  return listPids()
    .filter((pid) => pid !== process.pid && readProc(`${pid}/environ`).includes(mark))
    .map((pid) => ({ pid, command: readProc(`${pid}/cmdline`).replaceAll('\0', ' ') }));
}

/** True when the signal reached a living process. */
export function signalProcess(pid: number, signal: NodeJS.Signals, { group = false } = {}): boolean {
  try {
    return pid > 1 && readProc(`${pid}/cmdline`) !== '' && process.kill(group ? -pid : pid, signal);
  } catch {
    return false;
  }
}

/** False if it still does not hold after that time. */
export async function until(holds: () => boolean, timeoutMs: number, pauseMs = 25): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (!holds()) {
    if (performance.now() > deadline) return false;
    await sleep(pauseMs);
  }
  return true;
}
