import { spawnSync } from 'node:child_process';
import { HAS_PROC, livingProcess, readProc } from './proc.ts';

/** Names one process for good: a later process with the same PID has another start. Safe to store. */
export interface ProcessIdentity {
  readonly pid: number;
  readonly started: string;
}

function startFromProc(pid: number): string | null {
  const found = livingProcess(pid);
  return found && `${readProc('sys/kernel/random/boot_id').trim()}/${found.startTicks}`;
}

/** For systems without /proc. The zone and language are fixed, so that every shell reads the same time. */
export function startFromPs(pid: number): string | null {
  const env = { PATH: '/bin:/usr/bin', LC_ALL: 'C', TZ: 'UTC' };
  const { stdout } = spawnSync('ps', ['-o', 'stat=', '-o', 'lstart=', '-p', String(pid)], { env, encoding: 'utf8' });
  const [state, ...time] = (stdout ?? '').trim().split(/\s+/);
  return state && !state.startsWith('Z') ? time.join(' ') : null;
}

/** Null when there is no such process. */
export function identifyProcess(pid: number): ProcessIdentity | null {
  const started = HAS_PROC ? startFromProc(pid) : startFromPs(pid);
  return started ? { pid, started } : null;
}

export function isAlive(identity: ProcessIdentity): boolean {
  return identifyProcess(identity.pid)?.started === identity.started;
}
