import { wrapped } from '../overlays/wrapped.ts';
import type { Span } from './line.tsx';

const MAX_ROWS = 10;

/** A report, or as much of its start as fits and the way to the rest. */
export function reportLines(report: string, cols: number, room: number, hotkey: string): Span[][] {
  const rows = Math.min(room, MAX_ROWS);
  if (rows < 1 || cols < 1) return [];
  const lines = wrapped(report, cols);
  if (lines.length <= rows) return lines;
  return [...lines.slice(0, rows - 1), [{ text: `${hotkey} then r shows the whole report`, tone: 'accent' }]];
}
