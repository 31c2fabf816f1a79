import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { packagePath } from '../../base/paths.ts';
import { GRACE_MS } from './group.ts';

/** Stands in the mark of every process that this one starts. One watchdog, `shell/watchdog.sh`, serves them all. */
export const OWN_MARK = randomUUID();

/** A command that is being started has no group yet. */
const commands = new Set<{ group?: number }>();
let watchdog: Socket | undefined;

function startWatchdog(): Socket {
  const child = spawn('bash', ['--norc', packagePath('shell', 'watchdog.sh'), OWN_MARK, String(GRACE_MS / 100)], {
    cwd: '/',
    detached: true,
    env: { PATH: process.env.PATH },
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const input = child.stdin as Socket;
  const forget = (): void => {
    if (watchdog === input) watchdog = undefined;
  };
  child.on('error', forget).on('exit', forget).unref();
  return input.on('error', forget).unref();
}

function publish(): void {
  watchdog ??= startWatchdog();
  const groups = [...commands].flatMap(({ group }) => (group ? -group : []));
  watchdog.write(commands.size > 0 ? `.${groups.join(' ')}\n` : '\n');
}

/** Starts a process group that is ended if this process dies, even by SIGKILL. Call `release` when the group is gone. */
export function endWithThisProcess<Child extends { readonly pid?: number }>(
  start: () => Child,
): { readonly child: Child; release(): void } {
  const command: { group?: number } = {};
  const release = (): void => {
    if (commands.delete(command)) publish();
  };
  commands.add(command);
  publish();
  try {
    const child = start();
    command.group = child.pid;
    return { child, release };
  } finally {
    if (command.group) publish();
    else release();
  }
}
