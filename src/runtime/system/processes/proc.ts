// Linux's /proc, which answers without starting a process.
import { existsSync, readdirSync, readFileSync } from 'node:fs';

export const HAS_PROC = process.platform === 'linux' && existsSync('/proc/self/stat');

/** Empty when the process has gone or is another user's. */
export function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'latin1');
  } catch {
    return '';
  }
}

export function listPids(): number[] {
  return readdirSync('/proc').map(Number).filter(Boolean);
}

/** Null for a zombie too: in a container, nothing may ever collect it. */
export function livingProcess(pid: number): { readonly group: number; readonly startTicks: string } | null {
  const stat = readProc(`${pid}/stat`);
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!stat || fields[0] === 'Z' || fields[0] === 'X') return null;
  return { group: Number(fields[2]), startTicks: fields[19] ?? '' };
}
