import { lstatSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { firstOf } from '../../base/collections.ts';
import { errorCode } from '../../base/errors.ts';
import { decodeUserText, readUserText } from '../../base/files/user-text.ts';

const MAX_MEGABYTES = 4;

/** The files being mapped. Languages read through it, by absolute paths, and it notes what could not be read. */
export class SourceTree {
  /** The length of each file that parsed. */
  readonly lines = new Map<string, number>();
  /** Why each other file was passed over. */
  readonly skipped = new Map<string, string>();
  private readonly files = new Set<string>();
  private readonly links = new Map<string, string>();

  constructor(
    readonly root: string,
    paths: readonly string[],
  ) {
    for (const path of paths) this.admit(join(root, path));
  }

  /** The file at this path, or where a link on the way leads, if it is part of the map. */
  find(path: string): string | undefined {
    if (this.files.has(path)) return path;
    const real = firstOf(this.links.size > 0 ? upwards(path) : [], (link) =>
      this.links.get(link)?.concat(path.slice(link.length)),
    );
    return real && this.files.has(real) ? real : undefined;
  }

  named(name: string): string[] {
    return [...this.files].filter((path) => basename(path) === name);
  }

  /** Parses each file. One that is too large, unreadable or makes `parser` throw is skipped. */
  parse<Parsed>(paths: readonly string[], parser: (text: string, path: string) => Parsed): Map<string, Parsed> {
    const parsed = new Map<string, Parsed>();
    for (const path of paths) {
      if (!this.files.has(path)) continue;
      try {
        const text = readSource(path);
        parsed.set(path, parser(text, path));
        this.lines.set(path, countLines(text));
      } catch (error) {
        this.skipped.set(path, reasonOf(error));
      }
    }
    return parsed;
  }

  /** A settings file, which may lie above the root. A broken one is reported, and the map goes on without it. */
  settings<Value>(path: string, parser: (text: string) => Value): Value | undefined {
    try {
      const text = readUserText(path);
      return text === null ? undefined : parser(text);
    } catch (error) {
      const cause = reasonOf(error).replace(`${path} `, '');
      this.skipped.set(path, `${cause}; imports that rely on it may be missing`);
      return undefined;
    }
  }

  private admit(path: string): void {
    try {
      const stats = lstatSync(path);
      if (stats.isFile()) this.files.add(path);
      else if (stats.isSymbolicLink()) this.links.set(path, realpathSync(path));
    } catch (error) {
      // git still lists a file that was deleted, and a link may point at nothing.
      if (errorCode(error) === 'EACCES') this.skipped.set(path, reasonOf(error));
    }
  }
}

/** A folder and those above it, nearest first. */
export function* upwards(folder: string): Iterable<string> {
  for (let current = folder; ; current = dirname(current)) {
    yield current;
    if (current === dirname(current)) return;
  }
}

function readSource(path: string): string {
  if (lstatSync(path).size > MAX_MEGABYTES * 2 ** 20) throw new Error(`larger than ${MAX_MEGABYTES} MB`);
  const bytes = readFileSync(path);
  try {
    return decodeUserText(bytes, path);
  } catch {
    // Older code pages show in comments and strings, which do not change the imports.
    return bytes.toString('latin1');
  }
}

function countLines(text: string): number {
  let lines = text === '' || text.endsWith('\n') ? 0 : 1;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

function reasonOf(error: unknown): string {
  if (error instanceof RangeError) return 'nested too deeply';
  if (/^E[A-Z]+$/.test(errorCode(error) ?? '')) return `cannot be read (${errorCode(error)})`;
  return (error as Error).message.replace(/\.?(?:\n.*)?$/s, '');
}
