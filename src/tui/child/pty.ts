import { accessSync, chmodSync, constants, existsSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import tty from 'node:tty';
import type { IPty, IPtyForkOptions, spawn } from '@lydell/node-pty';
import { describeError, errorCode, OmhError } from '../../runtime/base/errors.ts';
import { intoOneBuffer } from '../outer/keyboard.ts';

/** node-pty compiles at install on Linux; the second is the same library with its binary inside. */
const PACKAGES = ['node-pty', '@lydell/node-pty'];
const RETRY_WRITE_MS = 2;

export function spawnPty(
  program: string,
  args: string[],
  options: IPtyForkOptions,
  onOutput: (data: string) => void,
): IPty {
  const load = createRequire(import.meta.url);
  const causes: string[] = [];
  for (const name of PACKAGES) {
    try {
      repairSpawnHelper(dirname(load.resolve(`${name}/package.json`)));
      const library = load(name) as { spawn: typeof spawn };
      const pty = readingIntoOneBuffer(onOutput, () => library.spawn(program, args, options));
      pty.onData(onOutput);
      return pty;
    } catch (error) {
      causes.push(`  ${name}: ${describeError(error).split('\n').slice(0, 2).join(' ')}`);
    }
  }
  throw new OmhError(
    `No pseudo-terminal could be started:\n${causes.join('\n')}`,
    'Reinstall omh with its optional dependencies (npm install --include=optional). Other commands still work.',
  );
}

/** node-pty takes no options for the stream that it reads from, so they are slipped in while it makes one. */
function readingIntoOneBuffer(onOutput: (data: string) => void, start: () => IPty): IPty {
  const { ReadStream } = tty;
  const utf8 = new StringDecoder();
  tty.ReadStream = class extends ReadStream {
    constructor(fd: number) {
      super(
        fd,
        intoOneBuffer((bytes) => onOutput(utf8.write(bytes))),
      );
    }
  };
  try {
    return start();
  } finally {
    tty.ReadStream = ReadStream;
  }
}

/** node-pty's macOS tarball ships this program without its execute bit. */
export function repairSpawnHelper(packageDir: string): void {
  const helper = join(packageDir, 'prebuilds', `${process.platform}-${process.arch}`, 'spawn-helper');
  if (!existsSync(helper)) return;
  try {
    accessSync(helper, constants.X_OK);
  } catch {
    try {
      chmodSync(helper, 0o755);
    } catch {
      throw new OmhError('its helper cannot be executed.', `Run: sudo chmod +x ${helper}`);
    }
  }
}

/** Writes at once. node-pty's own `write` goes through the thread pool, which every key would wait for. */
export function directWriter(pty: IPty): (bytes: Buffer) => void {
  const { fd } = pty as IPty & { fd: number };
  let backlog: Buffer | null = null;
  function write(bytes: Buffer): void {
    let written = 0;
    try {
      written = writeSync(fd, bytes);
    } catch (error) {
      if (errorCode(error) !== 'EAGAIN') written = bytes.length; // The child is gone.
    }
    const rest = bytes.subarray(written);
    backlog = rest.length === 0 ? null : bytes === backlog ? rest : Buffer.from(rest);
    if (backlog) setTimeout(() => backlog && write(backlog), RETRY_WRITE_MS).unref();
  }
  return (bytes) => {
    if (backlog) backlog = Buffer.concat([backlog, bytes]);
    else write(bytes);
  };
}
