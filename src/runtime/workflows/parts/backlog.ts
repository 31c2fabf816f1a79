import { existsSync } from 'node:fs';
import { InputError } from '../../base/errors.ts';
import { readUserText } from '../../base/files/user-text.ts';
import { plainLine, plainText } from '../../base/text/plain-text.ts';

const MAX_BYTES = 512 * 1024;
const MAX_ITEMS = 500;
const BULLET = /^ ?(?:[-*+•]|\d+[.)])\s+\S/;
const HEADING = /^#{2,6}\s+\S/;

export interface BacklogItem {
  readonly title: string;
  readonly text: string;
  /** Its lines in the file, from `start` up to `end`. */
  readonly start: number;
  readonly end: number;
}

export interface Backlog {
  readonly path: string;
  readonly lines: readonly string[];
  readonly items: readonly BacklogItem[];
}

export function namesBacklog(text: string): boolean {
  return /\.(?:md|markdown|txt)$/i.test(text) && existsSync(text);
}

/** An item is a top-level bullet with what is indented under it; in a file without bullets, a section; else a line. */
export function readBacklog(path: string): Backlog {
  const text = readUserText(path, MAX_BYTES);
  if (text === null) throw new InputError(`There is no backlog at ${path}.`, 'Check the path.');
  const lines = text.split('\n');
  let fenced = false;
  const outsideCode = lines.map((line) => {
    const isFence = /^\s*(?:```|~~~)/.test(line);
    if (isFence) fenced = !fenced;
    return fenced || isFence ? '' : plainText(line);
  });
  const opener = [BULLET, HEADING].find((pattern) => outsideCode.some((line) => pattern.test(line))) ?? /^[^\s#]/;
  const starts = outsideCode.flatMap((line, index) => (opener.test(line) ? index : []));
  if (starts.length === 0) throw new InputError(`${path} holds no items.`, 'Write each as a bullet or a section.');
  if (starts.length > MAX_ITEMS) {
    throw new InputError(`${path} holds ${starts.length} items; the limit is ${MAX_ITEMS}.`, 'Split the file.');
  }
  const closer = opener === HEADING ? /^#\s/ : /^\S/;
  const items = starts.map((start, index) => {
    const rest = outsideCode.slice(start + 1, starts[index + 1]);
    const closed = rest.findIndex((line) => closer.test(line));
    const text = lines
      .slice(start, start + 1 + (closed < 0 ? rest.length : closed))
      .join('\n')
      .trimEnd();
    const bare = plainText(text).replace(/^ ?(?:[-*+•]|\d+[.)]|#+)\s+/, '');
    return { title: plainLine(bare.split('\n')[0] ?? ''), text: bare, start, end: start + text.split('\n').length };
  });
  return { path, lines, items };
}

export function withoutItems({ lines }: Backlog, items: readonly BacklogItem[]): string {
  return lines.filter((_, index) => !items.some(({ start, end }) => index >= start && index < end)).join('\n');
}
