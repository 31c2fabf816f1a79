import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive, type ProcessIdentity } from './identity.ts';
import { HAS_PROC, listPids, livingProcess, readProc } from './proc.ts';

/** How long a process may take to leave after SIGTERM. */
export const GRACE_MS = 2000;

function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  // To the system, 0 is our own group and 1 is every process.
  if (!Number.isInteger(group) || group <= 1) return false;
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

function hasMembers(group: number): boolean {
  return signalGroup(group, 0) && (!HAS_PROC || listPids().some((pid) => livingProcess(pid)?.group === group));
}

/** Ends every process in the group: SIGTERM, then SIGKILL for what is left after the grace. */
export async function endProcessGroup(group: number, graceMs: number = GRACE_MS): Promise<void> {
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    if (!signalGroup(group, signal)) return;
    const deadline = performance.now() + (signal === 'SIGTERM' ? graceMs : GRACE_MS);
    for (let pause = 2; performance.now() < deadline; pause = Math.min(pause * 2, 100)) {
      await sleep(pause);
      if (!hasMembers(group)) return;
    }
  }
}

/** Ends a group recorded before a crash. An unrelated process that now has its PID is left alone. */
export async function endRecordedGroup(leader: ProcessIdentity): Promise<void> {
  if (isAlive(leader)) await endProcessGroup(leader.pid);
}

/** The groups that a command's descendants moved to, known by a variable that they inherited. Linux only. */
export function escapedGroups(leader: number, marker: string): number[] {
  if (!HAS_PROC) return [];
  const pidsWrapped = Number(readProc('loadavg').split(' ').at(-1)) < leader;
  const groups = listPids()
    .filter((pid) => (pidsWrapped || pid > leader) && readProc(`${pid}/environ`).includes(marker))
    .map((pid) => livingProcess(pid)?.group ?? leader);
  return [...new Set(groups)].filter((group) => group !== leader);
}
