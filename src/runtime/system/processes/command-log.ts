import { closeSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { makePrivateDir } from '../../base/files/atomic-write.ts';
import { plainText } from '../../base/text/plain-text.ts';
import { maskableLength, maskSecrets } from '../../base/text/secrets.ts';
import type { Variables } from './environment.ts';

const TAIL_CHARACTERS = 8000;

/** A command's output on disk, without control sequences or secrets. Past its cap, the middle is left out. */
export class CommandLog {
  private readonly file: number;
  private readonly held = { stdout: '', stderr: '' };
  /** What came after the first half of the cap; only its end is kept. */
  private overflow = '';
  private written = 0;
  private dropped = 0;
  private recent = '';
  private failure: unknown;

  constructor(
    path: string,
    private readonly maxCharacters: number,
    private readonly environment: Variables,
  ) {
    makePrivateDir(dirname(path));
    this.file = openSync(path, 'w', 0o600);
  }

  /** Holds back an unfinished line or private key, so that a secret cut across two reads is still seen whole. */
  add(stream: 'stdout' | 'stderr', chunk: string): void {
    const text = this.held[stream] + chunk;
    const ready = maskableLength(text);
    this.held[stream] = text.slice(ready);
    this.keep(text.slice(0, ready));
  }

  /** Returns the end of the output. Throws if the log could not be written. */
  close(): string {
    this.keep(this.held.stdout);
    this.keep(this.held.stderr);
    this.trimOverflow();
    if (this.dropped > 0) this.write(`\n[omh left out ${this.dropped} characters here]\n`);
    this.write(this.overflow);
    closeSync(this.file);
    if (this.failure) throw this.failure;
    return this.recent;
  }

  private keep(raw: string): void {
    if (!raw) return;
    const text = maskSecrets(plainText(raw.replace(/\r\n?/g, '\n')), this.environment);
    this.recent = (this.recent + text).slice(-TAIL_CHARACTERS);
    const room = Math.max(0, this.maxCharacters / 2 - this.written);
    this.write(text.slice(0, room));
    this.overflow += text.slice(room);
    if (this.overflow.length > this.maxCharacters) this.trimOverflow();
  }

  private trimOverflow(): void {
    const excess = Math.max(0, this.overflow.length - Math.floor(this.maxCharacters / 2));
    this.dropped += excess;
    this.overflow = this.overflow.slice(excess);
  }

  private write(text: string): void {
    this.written += text.length;
    try {
      // Not writeSync, which on a full disk writes a part and reports no error.
      if (text) writeFileSync(this.file, text);
    } catch (error) {
      // Thrown from a stream's handler, a full disk would take every other lane down too.
      this.failure ??= error;
    }
  }
}
