import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { constants } from 'node:os';
import { describeError, OmhError } from '../../base/errors.ts';
import { CommandLog } from './command-log.ts';
import { cleanEnvironment, type Variables } from './environment.ts';
import { endProcessGroup, escapedGroups } from './group.ts';
import { endWithThisProcess, OWN_MARK } from './watchdog.ts';

let family = '';

/**
 * Marks every command from here on as one of this family. With `sweep`, first ends what its commands left running
 * outside their groups, in case the watchdog was killed along with the process that ran them.
 */
export async function adoptFamily(name: string, { sweep }: { readonly sweep: boolean }): Promise<void> {
  family = name;
  const strays = sweep ? escapedGroups(1, `OMH_COMMAND_ID=${name}:`).filter((group) => group !== process.pid) : [];
  await Promise.all(strays.map((group) => endProcessGroup(group)));
}

const MAX_LOG_CHARACTERS = 16 * 1024 * 1024;
const MAX_STDOUT_CHARACTERS = 16 * 1024 * 1024;
/** Linux's limit on one argument or variable. */
const MAX_VALUE_BYTES = 128 * 1024;
const MAX_TIMER_MS = 2 ** 31 - 1;
/** How long to wait for output that a process we could not end still holds open. */
const DRAIN_MS = 1000;

export interface CommandRequest {
  /** Bash, run with `pipefail`. Pass values in `variables`, never inside this text. */
  readonly command: string;
  readonly cwd: string;
  /** Added to the clean environment. */
  readonly variables?: Variables;
  /** Gets stdout and stderr as they come, with secrets masked. */
  readonly logPath: string;
  readonly maxLogCharacters?: number;
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
  /** The PID leads the process group. */
  readonly onStart?: (pid: number) => void;
}

export type Ending = 'exited' | 'timeout' | 'aborted';

export interface CommandResult {
  readonly ending: Ending;
  /** 128 + N for signal N. Null when omh ended the command. */
  readonly exitCode: number | null;
  readonly durationMs: number;
  /** Stdout alone and unmasked, as data for the caller. */
  readonly stdout: string;
  readonly stdoutCut: boolean;
  /** The end of the log. */
  readonly tail: string;
}

type Exit = Pick<CommandResult, 'ending' | 'exitCode'>;

function waitForExit(child: ChildProcess, { timeoutMs, signal }: CommandRequest): Promise<Exit> {
  return new Promise((resolve) => {
    const settle = (ending: Ending, exitCode: number | null = null): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
      resolve({ ending, exitCode });
    };
    const abort = (): void => settle('aborted');
    const timer = setTimeout(settle, Math.min(timeoutMs ?? MAX_TIMER_MS, MAX_TIMER_MS), 'timeout');
    signal?.addEventListener('abort', abort);
    child.once('exit', (code, killer) => settle('exited', code ?? 128 + (killer ? constants.signals[killer] : 0)));
  });
}

async function supervise(request: CommandRequest, env: Variables, log: CommandLog): Promise<Exit & { stdout: string }> {
  if (request.signal?.aborted) return { ending: 'aborted', exitCode: null, stdout: '' };
  const marker = `${family}:${OWN_MARK}:${randomUUID()}`;
  // With a socket for stdin, bash would take itself for a remote shell and read ~/.bashrc.
  const { child, release } = endWithThisProcess(() =>
    spawn('bash', ['-o', 'pipefail', '-c', '--', request.command], {
      cwd: request.cwd,
      env: { ...env, OMH_COMMAND_ID: marker },
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    }),
  );
  const { pid } = child;
  if (pid === undefined) {
    const [error] = await once(child, 'error');
    throw new OmhError(
      `bash could not start in ${request.cwd}: ${describeError(error)}`,
      'Check that bash is on PATH and that the folder exists.',
    );
  }
  const closed = new Promise((resolve) => child.once('close', resolve));
  let stdout = '';
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
    if (stdout.length <= MAX_STDOUT_CHARACTERS) stdout += chunk;
    log.add('stdout', chunk);
  });
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => log.add('stderr', chunk));

  let exit: Exit;
  try {
    const exited = waitForExit(child, request);
    request.onStart?.(pid);
    exit = await exited;
  } finally {
    await Promise.all([pid, ...escapedGroups(pid, marker)].map((group) => endProcessGroup(group)));
    release();
    const timer = setTimeout(() => {
      child.stdout.destroy();
      child.stderr.destroy();
    }, DRAIN_MS);
    await closed;
    clearTimeout(timer);
  }
  return { ...exit, stdout };
}

function checkValues({ command, variables }: CommandRequest): void {
  for (const [name, value] of Object.entries({ ...variables, 'The command': command })) {
    if (Buffer.byteLength(`${name}=${value}`) < MAX_VALUE_BYTES && !value.includes('\0')) continue;
    throw new OmhError(`${name} is over 128 KB or holds a NUL, so no process can be given it.`, 'Pass it in a file.');
  }
}

/** Runs a command in its own process group. When this settles, nothing that the command started is left. */
export async function runCommand(request: CommandRequest): Promise<CommandResult> {
  checkValues(request);
  const started = performance.now();
  // Commands run code that agents wrote, so they can give no consent either.
  const env = cleanEnvironment({ OMH_AGENT: '1', ...request.variables });
  const log = new CommandLog(request.logPath, request.maxLogCharacters ?? MAX_LOG_CHARACTERS, env);
  const { stdout, ...exit } = await supervise(request, env, log).catch((error) => {
    log.close();
    throw error;
  });
  return {
    ...exit,
    durationMs: Math.round(performance.now() - started),
    stdout: stdout.slice(0, MAX_STDOUT_CHARACTERS),
    stdoutCut: stdout.length > MAX_STDOUT_CHARACTERS,
    tail: log.close(),
  };
}
