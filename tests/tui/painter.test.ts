import xterm from '@xterm/headless';
import { expect, test } from 'vitest';
import { Painter } from '../../src/tui/paint/painter.ts';

const rowsOf = (texts: string[]) => texts.map((text) => ({ text, width: text.length }));
const said = (from: number, to: number) => Array.from({ length: to - from }, (_, at) => `said ${from + at}`);
const dock = (tick: number) => ['❯', ...[0, 1, 2, 3, 4].map((lane) => `lane ${lane} at ${tick}`)];

test.each([12, 16, 19, 21, 30, 60].flatMap((rows) => [0, 3, 25].map((added) => [rows, added])))(
  'a frame for 20 rows that arrives in a window of %i, with %i new lines, loses and repeats nothing',
  async (rows, added) => {
    const terminal = new xterm.Terminal({ cols: 40, rows: 20, allowProposedApi: true });
    const write = (bytes: string) => new Promise<void>((done) => terminal.write(bytes, done));
    const painter = new Painter({ cols: 40, rows: 20 }, 0);
    const cursor = { row: 14, col: 2, visible: true };
    await write(painter.paint(rowsOf(said(0, 50)), rowsOf([...said(50, 64), ...dock(0)]), cursor));

    const frame = rowsOf([...said(50 + added, 64 + added), ...dock(1)]);
    const onItsWay = painter.paint(rowsOf(said(50, 50 + added)), frame, cursor);
    terminal.resize(40, rows);
    await write(onItsWay);

    const { active } = terminal.buffer;
    const lines = Array.from({ length: active.length }, (_, at) => active.getLine(at)?.translateToString(true));
    // The prompt and the HUD are drawn again after a resize, from the cursor, which must be just under the last line.
    expect(lines.slice(0, active.baseY + active.cursorY)).toEqual(said(0, 64 + added));
    expect(lines.filter((line) => line?.startsWith('said'))).toHaveLength(64 + added);
  },
);
