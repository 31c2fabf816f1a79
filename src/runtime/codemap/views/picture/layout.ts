import { groupBy, sum } from '../../../base/collections.ts';
import type { Arrow, Box } from '../overview.ts';
import { type Slot, straighten, untangle } from './slots.ts';

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Layout {
  readonly width: number;
  readonly height: number;
  /** The centre of each box. */
  readonly centres: ReadonlyMap<string, Point>;
  /** The points that each arrow passes between its boxes, from the top down. */
  readonly bends: ReadonlyMap<Arrow, readonly Point[]>;
}

export const BOX_HEIGHT = 46;
const ROW_PITCH = BOX_HEIGHT + 40;
const BOX_GAP = 22;
const LANE_WIDTH = 12;

/**
 * Boxes in rows, importers above what they import (Sugiyama's method). Unlike general layout libraries it bounds the
 * width, which is what keeps the text legible when the picture is scaled to a page.
 */
export function layOut(boxes: readonly Box[], arrows: readonly Arrow[], widthOf: (box: Box) => number): Layout {
  const rowOf = assignRows(boxes, arrows, Math.max(4, Math.round(Math.sqrt(boxes.length) * 0.85)));
  const slots: Slot[] = [];
  const addSlot = (row: number, width: number): Slot => {
    const slot = { row, width, above: [], below: [], x: 0 };
    slots.push(slot);
    return slot;
  };
  const places = new Map(boxes.map((box) => [box.name, addSlot(rowOf.get(box.name) ?? 0, widthOf(box) + BOX_GAP)]));

  const lanesOf = ({ from, to }: Arrow): Slot[] => {
    const [top, bottom] = [from, to].flatMap((name) => places.get(name) ?? []).sort((a, b) => a.row - b.row);
    if (!top || !bottom) return [];
    const lanes = Array.from({ length: bottom.row - top.row - 1 }, (_, at) => addSlot(top.row + at + 1, LANE_WIDTH));
    let last = top;
    for (const slot of [...lanes, bottom]) {
      last.below.push(slot);
      slot.above.push(last);
      last = slot;
    }
    return lanes;
  };
  const lanes = arrows.map((arrow) => [arrow, lanesOf(arrow)] as const);

  const rows = [...groupBy(slots, ({ row }) => row)].sort(([a], [b]) => a - b).map(([, row]) => row);
  const width = Math.max(560, ...rows.map((row) => sum(row, (slot) => slot.width)));
  straighten(
    untangle(rows, width),
    lanes.map(([, own]) => own),
    width,
  );
  const ranks = new Map(rows.map(([first], index) => [first?.row, index]));
  const centreOf = ({ x, row }: Slot): Point => ({ x, y: (ranks.get(row) ?? 0) * ROW_PITCH + BOX_HEIGHT / 2 });
  return {
    width,
    height: Math.max(0, (rows.length - 1) * ROW_PITCH + BOX_HEIGHT),
    centres: new Map([...places].map(([name, slot]) => [name, centreOf(slot)])),
    bends: new Map(lanes.map(([arrow, own]) => [arrow, own.map(centreOf)])),
  };
}

/** Each box starts as close above its imports as there is room; one that imports nothing goes below its importers. */
function assignRows(boxes: readonly Box[], arrows: readonly Arrow[], perRow: number): Map<string, number> {
  const downwards = arrows.map(({ from, to, back }) => (back ? { from: to, to: from } : { from, to }));
  const [importers, imports] = [groupBy(downwards, ({ to }) => to), groupBy(downwards, ({ from }) => from)];
  const rows = new Map<string, number>();
  const taken = new Map<number, number>();
  const take = (name: string, wanted: number, step: number): void => {
    let row = wanted;
    while ((taken.get(row) ?? 0) >= perRow) row += step;
    taken.set(row, (taken.get(row) ?? 0) + 1);
    rows.set(name, row);
  };
  const names = boxes.map(({ name }) => name).reverse();
  for (const name of names) {
    const below = imports.get(name)?.map(({ to }) => rows.get(to) ?? 0);
    if (below) take(name, Math.min(...below) - 1, -1);
  }
  // Where it makes no arrow longer on the whole, a box rises into an emptier row.
  for (const name of names.toReversed()) {
    const [row, above = []] = [rows.get(name), importers.get(name)];
    const pull = above.length - (imports.get(name)?.length ?? 0);
    if (row === undefined || pull < 0) continue;
    const count = (each: number): number => taken.get(each) ?? 0;
    const highest = Math.max(...above.map(({ from }) => rows.get(from) ?? 0)) + 1;
    taken.set(row, count(row) - 1);
    const choices = Array.from({ length: row - highest + 1 }, (_, index) => highest + index);
    take(name, pull > 0 ? highest : (choices.sort((a, b) => count(a) - count(b))[0] ?? row), 1);
  }
  const leaves = names.filter((name) => !imports.has(name)).reverse();
  for (const name of leaves.sort((a, b) => Number(importers.has(b)) - Number(importers.has(a)))) {
    const above = importers.get(name)?.map(({ from }) => rows.get(from) ?? 0) ?? [-1];
    take(name, Math.max(...above) + 1, 1);
  }
  return rows;
}
