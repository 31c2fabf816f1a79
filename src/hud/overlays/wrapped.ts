import { cellsOf, truncate } from '../../runtime/base/text/cells.ts';
import { plainText } from '../../runtime/base/text/plain-text.ts';
import { wrapText } from '../../runtime/base/text/wrap.ts';
import type { Span } from '../views/line.tsx';

/** A yes is given to the whole text, so none of it is cut off. */
export function wrapped(text: string, cols: number, style: Omit<Span, 'text'> = {}): Span[][] {
  const lines: string[] = [];
  for (let rest of wrapText(plainText(text), cols).split('\n')) {
    while (cellsOf(rest) > cols) {
      const head = truncate(rest, cols, '');
      const cut = head.length || 1;
      lines.push(rest.slice(0, cut));
      rest = rest.slice(cut);
    }
    lines.push(rest);
  }
  return lines.map((line) => [{ ...style, text: line }]);
}
