import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { InputError } from '../runtime/base/errors.ts';
import { decodeUserText } from '../runtime/base/files/user-text.ts';

const MAX_STDIN_MB = 64;

export async function readStdin(): Promise<string> {
  let text = '';
  for await (const piece of piecesOfStdin()) text += piece;
  return text;
}

/** The requests of `--lines`, a JSON string a line. Each comes as it arrives, so a program can keep one process open. */
export async function* requestsOnStdin(): AsyncGenerator<string> {
  let number = 0;
  for await (const piece of piecesOfStdin()) {
    for (const line of piece.replace(/\n$/, '').split('\n')) {
      number++;
      if (line.trim() !== '') yield requestOn(line.trim(), number);
    }
  }
}

/** Text that ends at the end of a line, or of the input. UTF-16 cannot be cut at a byte, so it comes whole. */
async function* piecesOfStdin(): AsyncGenerator<string> {
  let held: Buffer[] = [];
  let bytes = 0;
  let isWide = false;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    if (bytes < 2) isWide = (getBOMEncoding(Buffer.concat([...held, chunk])) ?? 'utf-8') !== 'utf-8';
    bytes += chunk.length;
    if (bytes > MAX_STDIN_MB * 1024 * 1024) {
      throw new InputError(`stdin holds more than ${MAX_STDIN_MB} MB.`, 'Send less at a time.');
    }
    const end = isWide ? 0 : chunk.lastIndexOf('\n') + 1;
    if (end > 0) {
      yield decodeUserText(Buffer.concat([...held, chunk.subarray(0, end)]), 'stdin');
      held = [];
    }
    held.push(chunk.subarray(end));
  }
  yield decodeUserText(Buffer.concat(held), 'stdin');
}

function requestOn(line: string, number: number): string {
  try {
    if (line.startsWith('"')) return JSON.parse(line);
  } catch {
    // Reported below.
  }
  throw new InputError(
    `Line ${number} of stdin is not a JSON string.`,
    'Put each request on its own line, in double quotes: "rename foo to bar"',
  );
}
