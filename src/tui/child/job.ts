import type { IPty } from '@lydell/node-pty';
import type { Size } from '../outer/window.ts';
import { directWriter, spawnPty } from './pty.ts';

/** The OSC number of the shell's reports. */
export const JOB_REPORT = 7717;
const NUDGE_MS = 20;

/**
 * The child runs as a job of this shell, for two reasons. The kernel discards Ctrl-Z for a process without a parent
 * in its session. And a PTY loses its last output when its leader exits, so the shell stays, and reports in the same
 * stream, after that output. `$0` is a token that keeps printed text from passing for a report.
 *
 * Where `sh` is bash, as on macOS, it finds its terminal through stderr, so that is silenced by opening it read-only.
 * Bash also breaks out of any loop when a job stops, hence the recursion.
 *
 * The shell leads the terminal's session. By its id the plugin tells this window's Hermes from a daemon that it started.
 */
export const JOB_SHELL = `
export OMH_WINDOW_LEADER=$$
set -m
trap : INT
exec 3>&2 2</dev/tty
report() { printf '\\033]${JOB_REPORT};%s;%s\\007' "$0" "$1"; }
settle() {
  kill -0 %1 || { report "$1"; kill -STOP $$; exit; }
  report stopped; kill -STOP $$; report resumed
  fg >/dev/null
  settle $?
}
(exec "$@" 2>&3 3>&-)
settle $?`;

export interface Launch {
  readonly program: string;
  readonly args: readonly string[];
  readonly env: Record<string, string | undefined>;
  readonly cwd: string;
}

/** A program running in a PTY, with job control. */
export class Job {
  /** The exit code as a shell gives it: 128 plus the number of a fatal signal. */
  readonly exited: Promise<number>;
  onStopped: () => void = () => {};
  private readonly token = Math.random().toString(36).slice(2);
  private readonly pty: IPty;
  private readonly writeBytes: (bytes: Buffer) => void;
  private early: string[] = [];
  private listener = (data: string): void => void this.early.push(data);
  private settle: (code: number) => void = () => {};
  private nudge: NodeJS.Timeout | undefined;
  private alive = true;

  constructor({ program, args, env, cwd }: Launch, size: Size) {
    const words = ['-c', JOB_SHELL, this.token, program, ...args];
    this.pty = spawnPty('/bin/sh', words, { ...size, cwd, env, name: env.TERM }, (data) => this.listener(data));
    this.writeBytes = directWriter(this.pty);
    this.exited = new Promise((resolve) => {
      this.settle = resolve;
    });
    this.pty.onExit(({ exitCode, signal }) => {
      this.alive = false;
      this.settle(signal ? 128 + signal : exitCode);
    });
  }

  /** The child's terminal device. node-pty has it, and leaves it out of its types. */
  get tty(): string {
    return (this.pty as IPty & { ptsName: string }).ptsName;
  }

  /** Also delivers what the child wrote while the host was still loading. */
  onOutput(listener: (data: string) => void): void {
    this.listener = listener;
    for (const data of this.early.splice(0)) listener(data);
  }

  /** Takes the body of a `JOB_REPORT` sequence from whoever parses the output. */
  hearReport(body: string): void {
    const [token, report] = body.split(';');
    if (token !== this.token) return;
    if (report === 'stopped') this.onStopped();
    else if (report === 'resumed') clearInterval(this.nudge);
    else this.settle(Number(report));
  }

  write(bytes: Buffer): void {
    if (this.alive) this.writeBytes(bytes);
  }

  resize({ cols, rows }: Size): void {
    try {
      if (this.alive) this.pty.resize(cols, rows);
    } catch {
      // It closed a moment ago.
    }
  }

  /** Stops or restarts reading, which in time blocks the child's writes. */
  setFlowing(flowing: boolean): void {
    if (flowing) this.pty.resume();
    else this.pty.pause();
  }

  /** Brings a stopped child back. Repeated, because the shell may not have stopped itself yet. */
  foreground(): void {
    this.nudge = setInterval(() => this.signal('SIGCONT'), NUDGE_MS);
  }

  /** Ends the shell. A child that still runs gets a hang-up, as when its window closes. */
  hangUp(): void {
    clearInterval(this.nudge);
    this.signal('SIGKILL');
  }

  private signal(name: NodeJS.Signals): void {
    if (this.alive) this.pty.kill(name);
  }
}
