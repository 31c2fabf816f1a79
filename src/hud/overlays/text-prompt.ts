import { cellsOf } from '../../runtime/base/text/cells.ts';
import { CARET_CELL } from '../look.ts';
import type { Key } from '../protocol.ts';
import type { Span } from '../views/line.tsx';

/** One line of typing at the foot of an overlay. */
export class TextPrompt {
  private input: Input = { before: '', after: '' };

  constructor(
    private readonly label: string,
    private readonly onSubmit: (text: string) => void,
  ) {}

  line(cols: number): Span[] {
    const room = Math.max(1, cols - cellsOf(this.label) - 3);
    const shown = [...this.input.before].slice(-room);
    while (cellsOf(shown.join('')) > room) shown.shift();
    return [
      { text: `${this.label} `, tone: 'accent', bold: true },
      { text: shown.join('') + CARET_CELL + this.input.after },
    ];
  }

  /** Returns itself while it is still open. */
  onKey(key: Key): TextPrompt | null {
    if (dropsInput(key)) return null;
    const text = (this.input.before + this.input.after).trim();
    if (key.name === 'enter' && text) {
      this.onSubmit(text);
      return null;
    }
    this.input = typeInto(this.input, key);
    return this;
  }
}

/** A line being typed, split at the cursor. */
export interface Input {
  readonly before: string;
  readonly after: string;
}

const graphemes = new Intl.Segmenter();
const letterAt = (text: string, index: number): string => graphemes.segment(text).containing(index)?.segment ?? '';

/** Unlike `isCancel`, this leaves `q` to be typed. */
export const dropsInput = ({ name }: Key): boolean => name === 'escape' || name === 'ctrl+c';

/** The line after a key, with the keys that a shell's prompt has. */
export function typeInto({ before, after }: Input, { name, text }: Key): Input {
  const last = letterAt(before, before.length - 1);
  const next = letterAt(after, 0);
  const shortened = before.slice(0, before.length - last.length);
  if (name === 'backspace') return { before: shortened, after };
  if (name === 'delete') return { before, after: after.slice(next.length) };
  if (name === 'left') return { before: shortened, after: last + after };
  if (name === 'right') return { before: before + next, after: after.slice(next.length) };
  if (name === 'home' || name === 'ctrl+a') return { before: '', after: before + after };
  if (name === 'end' || name === 'ctrl+e') return { before: before + after, after: '' };
  if (name === 'ctrl+u') return { before: '', after };
  if (name === 'ctrl+k') return { before, after: '' };
  if (name === 'ctrl+w') return { before: before.replace(/\S*\s*$/, ''), after };
  return { before: before + text.replace(/\s+/g, ' '), after };
}
