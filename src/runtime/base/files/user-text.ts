import { readFileSync, readSync, statSync } from 'node:fs';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { errorCode, InputError } from '../errors.ts';

const DEFAULT_MAX_BYTES = 1024 * 1024;

/** Text as people save it: UTF-8, or what its byte order mark says, with any line ends. */
export function decodeUserText(bytes: Uint8Array, name: string): string {
  try {
    const text = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
    if (text.includes('\0')) throw new Error('No text holds a NUL.');
    return text.replace(/\r\n?/g, '\n');
  } catch {
    throw new InputError(`${name} is not UTF-8 text.`, 'Save it again with the UTF-8 encoding.');
  }
}

/** Reads a file that a person wrote. Null when there is none. */
export function readUserText(path: string, maxBytes: number = DEFAULT_MAX_BYTES): string | null {
  let bytes: Uint8Array;
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new InputError(`${path} is not a file.`, 'Put a regular file at that path.');
    if (stats.size > maxBytes) {
      throw new InputError(`${path} is ${stats.size} bytes; the limit is ${maxBytes}.`, 'Make the file smaller.');
    }
    bytes = readFileSync(path);
  } catch (error) {
    if (error instanceof InputError) throw error;
    if (errorCode(error) === 'ENOENT') return null;
    throw new InputError(`${path} cannot be read (${errorCode(error)}).`, 'Check the path and its permissions.');
  }
  return decodeUserText(bytes, path);
}

/** Reads all of stdin, or stops as soon as it has passed the limit. */
export function readUserStdin(maxBytes: number = DEFAULT_MAX_BYTES): string {
  const bytes = Buffer.allocUnsafe(maxBytes + 1);
  for (let length = 0; length <= maxBytes; ) {
    const read = readSync(0, bytes, length, bytes.length - length, null);
    if (read === 0) return decodeUserText(bytes.subarray(0, length), 'stdin');
    length += read;
  }
  throw new InputError(`stdin holds more than ${maxBytes} bytes.`, 'Send less.');
}
