import { renderToString } from 'ink';
import type { ReactElement } from 'react';
import { cellsOf } from '../../runtime/base/text/cells.ts';
import type { Look } from '../look.ts';
import type { HudLine } from '../protocol.ts';

const MAX_KEPT_ROWS = 500;
const kept = new WeakMap<Look, Map<string, HudLine>>();

/**
 * Has Ink draw one row, unless it did so lately. Ink's cost is by the cell, and most rows of a frame are as they were.
 * `content` must hold all that `view` depends on, apart from the width and the look.
 */
export function drawRow(content: unknown, cols: number, look: Look, view: () => ReactElement): HudLine {
  const rows = kept.get(look) ?? new Map<string, HudLine>();
  const key = JSON.stringify([cols, content]);
  let row = rows.get(key);
  if (!row) {
    const text = renderToString(view(), { columns: Math.max(1, cols) });
    row = { text, width: cellsOf(text) };
  }
  rows.delete(key);
  kept.set(look, rows.set(key, row));
  if (rows.size > MAX_KEPT_ROWS) rows.delete(rows.keys().next().value as string);
  return row;
}
