import { Text } from 'ink';
import type { ReactElement } from 'react';
import { sum } from '../../runtime/base/collections.ts';
import { cellsOf, truncate } from '../../runtime/base/text/cells.ts';
import { plainText } from '../../runtime/base/text/plain-text.ts';
import type { Look, Tone } from '../look.ts';
import type { HudLine } from '../protocol.ts';
import { drawRow } from './row.ts';

export interface Span {
  readonly text: string;
  readonly tone?: Tone;
  readonly bold?: boolean;
}

export const widthOf = (spans: readonly Span[]): number => sum(spans, ({ text }) => cellsOf(text));

/** One row that never wraps. All text that the HUD shows passes through here, and loses its control sequences. */
export function Line({ spans, cols, look }: { spans: readonly Span[]; cols: number; look: Look }): ReactElement {
  let left = cols;
  const fitted = spans.map((span, position) => {
    const whole = plainText(span.text).replace(/[\t\n]/g, ' ');
    const text = truncate(whole, left, look.glyphs.ellipsis);
    left = text === whole ? left - cellsOf(text) : 0;
    return { ...span, text, position };
  });
  return (
    <Text wrap="truncate">
      {fitted.length === 0 && ' '}
      {fitted.map(({ text, tone, bold, position }) => (
        <Text key={position} color={tone && look.colours[tone]} bold={bold}>
          {text}
        </Text>
      ))}
    </Text>
  );
}

export const drawLines = (lines: readonly (readonly Span[])[], cols: number, look: Look): HudLine[] =>
  lines.map((spans) => drawRow(spans, cols, look, () => <Line spans={spans} cols={cols} look={look} />));
