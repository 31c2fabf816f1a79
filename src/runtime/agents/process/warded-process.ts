import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Duplex, Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeError, OmhError } from '../../base/errors.ts';
import { packagePath } from '../../base/paths.ts';
import { plainLine } from '../../base/text/plain-text.ts';
import { maskSecrets } from '../../base/text/secrets.ts';

/** Every process that an agent starts inherits this, which is how the warden knows them. */
const MARK = 'OMH_LANE_MARK';
/** About two seconds, in the warden's ticks. */
const GRACE_TICKS = 80;
const STDERR_KEPT = 4096;
const LAST_OUTPUT_MS = 500;

export interface WardedProcess {
  readonly pid: number;
  readonly stdin: Writable;
  readonly stdout: Readable;
  /** The process's descriptor 3. */
  readonly side: Duplex;
  /** Settles with how it ended and its last words, once its output has been read. */
  readonly ended: Promise<string>;
  /** Whether it ends by itself within a moment, as one does whose pipes close because it is ending. */
  endsSoon(): Promise<boolean>;
  /** Ends it and all that it started. `gently` first gives it a moment to leave by itself. */
  end(how: 'gently' | 'now'): Promise<void>;
}

/** Starts a process group with a warden beside it, so that it is ended even if this process is killed. */
export async function startWarded(argv: readonly string[], env: NodeJS.ProcessEnv): Promise<WardedProcess> {
  const [program = '', ...args] = argv;
  const mark = randomUUID();
  // In the root folder, as the worktree may not exist yet.
  const child = spawn(program, args, {
    cwd: '/',
    env: { ...env, [MARK]: mark },
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    detached: true,
  });
  const pid = child.pid ?? (await failureOf(child));
  const warden = spawn('bash', [packagePath('data', 'end-agent.sh'), String(pid), `${MARK}=${mark}`], {
    cwd: '/',
    env: { PATH: process.env.PATH },
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  if (warden.pid === undefined) {
    child.kill('SIGKILL');
    await failureOf(warden);
  }
  const wardenDone = once(warden, 'exit');
  const { stdin, stdout, stderr } = child;
  const side = child.stdio[3] as Duplex;
  // A write to a process that has gone fails; `ended` tells the story.
  for (const stream of [stdin, side, warden.stdin]) stream.on('error', () => {});

  let lastWords = '';
  stderr.setEncoding('utf8').on('data', (text: string) => {
    lastWords = (lastWords + text).slice(-STDERR_KEPT);
  });
  const closed = once(child, 'close');
  const exited = once(child, 'exit');
  const ended = exited.then(async ([code, signal]) => {
    // At once, before the system can give its id to another process.
    warden.stdin.end();
    await Promise.race([closed, sleep(LAST_OUTPUT_MS, null, { ref: false })]);
    const said = maskSecrets(plainLine(lastWords.trim().split('\n').slice(-3).join('\n')));
    return `${signal ? `was ended by ${signal}` : `exited with code ${code}`}${said ? `: ${said}` : '.'}`;
  });

  async function end(how: 'gently' | 'now'): Promise<void> {
    if (!warden.stdin.writableEnded) warden.stdin.end(`${how === 'gently' ? GRACE_TICKS : 0}\n`);
    if (how === 'gently') stdin.end();
    await wardenDone;
    child.kill('SIGKILL'); // Does nothing, unless the warden itself was killed.
    await ended;
    for (const stream of [stdin, stdout, stderr, side]) stream.destroy();
  }

  const endsSoon = (): Promise<boolean> =>
    Promise.race([exited.then(() => true), sleep(LAST_OUTPUT_MS, false, { ref: false })]);
  return { pid, stdin, stdout, side, ended, endsSoon, end };
}

async function failureOf(child: ChildProcess): Promise<never> {
  const [error] = await once(child, 'error');
  throw new OmhError(`${child.spawnfile} cannot be started: ${describeError(error)}`, 'Check that it is installed.');
}
