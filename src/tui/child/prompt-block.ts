import type { Row } from '../row.ts';

/** Hermes's input grows to eight rows; an attachment bar may stand above it. */
const REACH = 12;
const RULE = /^(?:\x1b\[[\d;]*m|─)+$/;
const STATUS_BAR = / [⚕☤] /;

/** The first row of Hermes's prompt: the full-width rule above the cursor, or the status bar on it. */
export function findPromptBlock(rows: readonly Row[], cursorRow: number, cols: number): number | null {
  for (let at = cursorRow - 1; at >= Math.max(0, cursorRow - REACH); at--) {
    const row = rows[at];
    if (!row || row.width < cols - 1 || row.wrapped || !RULE.test(row.text)) continue;
    return STATUS_BAR.test(rows[at - 1]?.text ?? '') ? at - 1 : at;
  }
  return null;
}
