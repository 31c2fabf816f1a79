import { cellsOf } from '../../runtime/base/text/cells.ts';
import type { Key } from '../key.ts';
import { CARET_CELL } from '../look.ts';
import type { Span } from '../views/line.tsx';
import { dropsInput, type Input, typeInto } from './typing.ts';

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
