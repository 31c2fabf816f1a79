import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** Anything but text, tabs, line ends and colours. */
const NOT_PLAIN = /[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f]|\x1b(?!\[[\d;:]*(?:m|$)|$)/;
const STYLE = /\x1b\[[\d;:]*m/g;
const RESET = '\x1b[0m';
const MAX_UNFINISHED_LINE = 65_536;
const MAX_CARRIED_STYLES = 32;

export const isPlain = (data: string): boolean => !NOT_PLAIN.test(data);

/**
 * A burst of plain lines that goes straight to the real terminal, since emulating it would only slow it down. It
 * remembers the last screenful, which is all that the emulator needs to catch up.
 */
export class Flood {
  private readonly tail: { text: string; lines: number }[] = [];
  private tailLines = 0;
  /** The colours that were still on where the tail begins. */
  private carried: string[] = [];
  private unfinished = '';

  constructor(private readonly windowRows: number) {}

  /** The whole lines that can be written now. Null when this data ends the flood. */
  take(data: string): string | null {
    const text = this.unfinished + data;
    const cut = text.lastIndexOf('\n') + 1;
    if (!isPlain(text) || text.length - cut > MAX_UNFINISHED_LINE) return null;
    this.unfinished = text.slice(cut);
    const lines = text.slice(0, cut);
    this.remember(lines);
    return lines;
  }

  /** `shown` brings the emulator to where the terminal is; `unshown` has been written to neither. */
  end(): { shown: string; unshown: string } {
    return { shown: this.carried.join('') + this.tail.map(({ text }) => text).join(''), unshown: this.unfinished };
  }

  private remember(text: string): void {
    let lines = 0;
    for (let at = text.indexOf('\n'); at >= 0 && lines <= this.windowRows; at = text.indexOf('\n', at + 1)) lines++;
    if (lines > 0) this.tail.push({ text, lines });
    this.tailLines += lines;
    for (let oldest = this.tail[0]; oldest && this.tailLines - oldest.lines > this.windowRows; oldest = this.tail[0]) {
      this.tail.shift();
      this.tailLines -= oldest.lines;
      const reset = oldest.text.lastIndexOf(RESET);
      const styles = oldest.text.slice(Math.max(0, reset)).match(STYLE) ?? [];
      this.carried = (reset < 0 ? [...this.carried, ...styles] : styles).slice(-MAX_CARRIED_STYLES);
    }
  }
}

const COLLECT_EVERY_CHARS = 16e6;

let collect: (() => void) | undefined;
let sinceCollection = 0;

/**
 * V8 answers a stream of short-lived strings by growing its heap, and keeps what it grew. The host holds next to
 * nothing, so it stays small instead. The flags are set at the first flood: at start they would void Node's code cache.
 */
export function keepHeapSmall(chars: number): void {
  if (!collect) {
    setFlagsFromString('--semi-space-growth-factor=1');
    setFlagsFromString('--expose-gc');
    collect = runInNewContext('gc') as () => void;
  }
  sinceCollection += chars;
  if (sinceCollection < COLLECT_EVERY_CHARS) return;
  sinceCollection = 0;
  collect();
}
