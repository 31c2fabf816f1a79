import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { GRACE_MS } from './group.ts';

/** Stands in the `OMH_COMMAND_ID` of every command that this process starts. */
export const OWN_MARK = randomUUID();

/**
 * Each line lists the groups that are running, after a dot. The input ends when omh does, however it dies. On Linux the
 * mark also finds a process that left its group, or that omh had no time to list.
 */
const SCRIPT = `
while read -r line; do last=$line; done
[ -n "$last" ] || exit 0
marked() { grep -lsz -- "^OMH_COMMAND_ID=.*:$1:" /proc/[0-9]*/environ | cut -d/ -f3; }
groups=\${last#.}
kill -TERM -- $groups $(marked "$1")
for ((tick = 0; tick < ${GRACE_MS / 100}; tick++)); do
  sleep 0.1
  left=$(marked "$1")
  for group in $groups; do kill -0 -- "$group" && left+=" $group"; done
  [ -n "$left" ] || exit 0
done
kill -KILL -- $left
`;

/** A command that is being started has no group yet. */
const commands = new Set<{ group?: number }>();
let watchdog: Socket | undefined;

function startWatchdog(): Socket {
  const child = spawn('bash', ['--norc', '-c', SCRIPT, 'omh-watchdog', OWN_MARK], {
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
