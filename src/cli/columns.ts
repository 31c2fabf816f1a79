import { cellsOf, padding } from '../runtime/base/text/cells.ts';
import { plainLine } from '../runtime/base/text/plain-text.ts';

/** Rows as lines with their cells aligned. The columns in `right` are set flush right. */
export function alignColumns(rows: readonly (readonly string[])[], right: readonly number[] = []): string[] {
  const cells = rows.map((row) => row.map(plainLine));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cellsOf(cell));
  }
  const pad = (cell: string, column: number): string => {
    const blank = padding(cell, widths[column] ?? 0);
    return right.includes(column) ? blank + cell : cell + blank;
  };
  return cells.map((row) => row.map(pad).join('  ').trimEnd());
}
