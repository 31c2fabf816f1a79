import { sum } from '../../../base/collections.ts';

const SWEEPS = 24;

/** A box, or the lane that an arrow takes through a row. */
export interface Slot {
  readonly row: number;
  readonly width: number;
  readonly above: Slot[];
  readonly below: Slot[];
  x: number;
}

/** Sorts each row by where its neighbours are, down and up by turns, and keeps the order with the fewest crossings. */
export function untangle(rows: Slot[][], width: number): Slot[][] {
  for (const row of rows) spread(row, () => width / 2, width);
  let best = { crossings: Number.POSITIVE_INFINITY, rows };
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const down = sweep % 2 === 0;
    for (const row of down ? rows : rows.toReversed()) {
      const wish = wishesOf(row, (slot) => (down ? slot.above : slot.below));
      spread(
        row.sort((a, b) => wish(a) - wish(b)),
        wish,
        width,
      );
    }
    const crossings = sum(rows, countCrossings);
    if (crossings < best.crossings) best = { crossings, rows: rows.map((row) => [...row]) };
  }
  return best.rows;
}

/** Draws each slot towards its neighbours, and then the lanes of each arrow into one line. */
export function straighten(rows: readonly Slot[][], lanes: readonly Slot[][], width: number): void {
  const sameArrow = new Map(lanes.flatMap((own) => own.map((lane) => [lane, own] as const)));
  for (const row of rows) spread(row, () => width / 2, width);
  for (let sweep = 0; sweep < 3 * SWEEPS; sweep++) {
    const guides = (slot: Slot): Slot[] =>
      (sweep >= SWEEPS / 2 && sameArrow.get(slot)) || [...slot.above, ...slot.below];
    for (const row of rows) spread(row, wishesOf(row, guides), width);
  }
}

function wishesOf(row: readonly Slot[], guidesOf: (slot: Slot) => readonly Slot[]): (slot: Slot) => number {
  const mean = (guides: readonly Slot[]): number => sum(guides, ({ x }) => x) / guides.length;
  const wishes = new Map(row.map((slot) => [slot, mean(guidesOf(slot)) || slot.x]));
  return (slot) => wishes.get(slot) ?? 0;
}

function countCrossings(row: readonly Slot[]): number {
  const ends = row.flatMap(({ below }) => below.map(({ x }) => x).sort((a, b) => a - b));
  return sum(ends.entries(), ([index, x]) => ends.slice(0, index).filter((earlier) => earlier > x).length);
}

/** Puts each slot as near its wish as the others and the edges allow: slots that collide move as one block. */
function spread(row: readonly Slot[], wish: (slot: Slot) => number, width: number): void {
  const blocks: { slots: Slot[]; shift: number }[] = [];
  let packed = 0;
  for (const slot of row) {
    const x = packed + slot.width / 2;
    let block = { slots: [slot], shift: wish(slot) - x };
    slot.x = x;
    packed += slot.width;
    for (let last = blocks.at(-1); last && last.shift > block.shift; last = blocks.at(-1)) {
      const slots = [...last.slots, ...block.slots];
      block = { slots, shift: (last.shift * last.slots.length + block.shift * block.slots.length) / slots.length };
      blocks.pop();
    }
    blocks.push(block);
  }
  for (const { slots, shift } of blocks)
    for (const slot of slots) slot.x += Math.max(0, Math.min(width - packed, shift));
}
