import { Unicode11Addon } from '@xterm/addon-unicode11';
import xterm, { type Terminal } from '@xterm/headless';
import type { Size } from '../outer/window.ts';
import { isBlank, type Row } from '../row.ts';
import { RowReader, style } from './row-reader.ts';
import { type Core, coreOf, PARSER_GROUND } from './xterm-internals.ts';

/** No character adds more than one line, so a slice cannot push an uncollected line out of the scrollback. */
const SLICE = 512;
const SCROLLBACK = 2 * SLICE;

/** The child's rows that are still omh's to draw. Positions count from the first of them. */
export interface ChildView {
  /** Up to the cursor or the last row in use; all of them on the alternate screen. */
  readonly rows: readonly Row[];
  readonly cursor: { readonly row: number; readonly col: number; readonly visible: boolean };
  /** Where Hermes's prompt begins, if it is there. */
  readonly promptAt: number | null;
  /** The child is still redrawing the rows from here down, so they must stay on screen. */
  readonly liveFrom: number;
}

/**
 * The child's screen, tracked by an emulator, and the account of which of its lines the real terminal already holds
 * for good. A "line" is numbered from the start of the session.
 */
export class ChildScreen {
  readonly terminal: Terminal;
  private readonly core: Core;
  private readonly reader: RowReader;
  private trimmed = 0;
  /** Lines before this one are in the real scrollback or on their way there. */
  private firstOwned = 0;
  private outbox: Row[] = [];
  /** Lines given up while still on the child's screen. One that changes is taken back. */
  private readonly givenEarly = new Map<number, string>();
  private redrawnFrom = Number.POSITIVE_INFINITY;

  constructor(size: Size) {
    const windowOptions = { getWinSizeChars: true, getWinSizePixels: true, getCellSizePixels: true };
    this.terminal = new xterm.Terminal({
      ...size,
      scrollback: SCROLLBACK,
      allowProposedApi: true,
      logLevel: 'off',
      windowOptions,
    });
    this.terminal.loadAddon(new Unicode11Addon());
    this.terminal.unicode.activeVersion = '11';
    this.core = coreOf(this.terminal);
    this.reader = new RowReader(this.core);
    this.countTrims();
    // Hermes asks where the cursor is from the top of the area that it is about to draw.
    this.terminal.parser.registerCsiHandler({ final: 'n' }, () => {
      this.redrawnFrom = this.cursorLine;
      return false;
    });
  }

  get isAlternate(): boolean {
    return this.core.buffers.active !== this.core.buffers.normal;
  }

  get cursorLine(): number {
    return this.topLine + this.core.buffers.normal.y;
  }

  get cursorCol(): number {
    return this.core.buffers.active.x;
  }

  get firstShownLine(): number {
    return this.firstOwned;
  }

  /** No sequence is half read and no mode changes what text does, so the real terminal would treat it the same. */
  get takesPlainText(): boolean {
    const { _inputHandler, coreService } = this.core;
    return _inputHandler._parser.currentState === PARSER_GROUND && !coreService.modes.insertMode;
  }

  /** Plain lines written now would only scroll, so the real terminal can be trusted to treat them the same. */
  get onlyScrolls(): boolean {
    const { active } = this.core.buffers;
    const { rows, modes } = this.terminal;
    const wholeScreen = active.scrollTop === 0 && active.scrollBottom === rows - 1;
    return !this.isAlternate && wholeScreen && active.y === rows - 1 && modes.wraparoundMode && this.takesPlainText;
  }

  get currentStyle(): string {
    const { fg, bg } = this.core._inputHandler._curAttrData;
    return style(fg, bg);
  }

  get scrolledCount(): number {
    return this.outbox.length;
  }

  write(data: string): void {
    for (let at = 0; at < data.length; at += SLICE) {
      this.core._inputHandler.parse(data.slice(at, at + SLICE));
      this.collect();
    }
  }

  /** Writes what the real terminal has shown already, and now owns only the last `rows` lines. */
  catchUp(data: string, rows: number): void {
    this.core._inputHandler.parse(data);
    this.ownFrom(Math.max(this.firstOwned, this.cursorLine - rows + 1));
    this.collect();
  }

  view(): ChildView {
    this.collect();
    const buffer = this.core.buffers.active;
    const { cols, rows: height } = this.terminal;
    const skipped = this.isAlternate ? 0 : this.firstOwned - this.topLine;
    const rows: Row[] = [];
    for (let y = skipped; y < height; y++) rows.push(this.reader.read(buffer, buffer.ybase + y, cols));
    const cursor = {
      row: buffer.y - skipped,
      col: Math.min(buffer.x, cols - 1),
      visible: !this.core.coreService.isCursorHidden,
    };
    if (this.isAlternate) return { rows, cursor, promptAt: null, liveFrom: 0 };

    rows.length =
      Math.max(
        cursor.row,
        rows.findLastIndex((row) => !isBlank(row)),
      ) + 1;
    const promptAt = findPromptBlock(rows, cursor.row, cols);
    const liveFrom =
      promptAt === null ? cursor.row : Math.max(0, Math.min(promptAt, this.redrawnFrom - this.firstOwned));
    return { rows, cursor, promptAt, liveFrom };
  }

  /** The rows that belong in the real scrollback now, each given once. */
  takeScrolled(): Row[] {
    return this.outbox.splice(0);
  }

  /** Sends the top rows to the scrollback ahead of time. */
  giveUp(count: number): void {
    for (const end = this.firstOwned + count; this.firstOwned < end; this.firstOwned++) {
      const row = this.rowAt(this.firstOwned);
      this.outbox.push(row);
      this.givenEarly.set(this.firstOwned, row.text);
    }
  }

  /** Before the child clears its screen: moves what it printed there into the scrollback. */
  keepBeforeClear(): void {
    const { rows, promptAt, liveFrom } = this.view();
    this.giveUp(promptAt === null ? rows.findLastIndex((row) => !isBlank(row)) + 1 : liveFrom);
  }

  /** Declares that the real terminal holds every line before this one, and none after. */
  ownFrom(line: number): void {
    this.firstOwned = Math.max(this.trimmed, Math.min(line, this.cursorLine));
    this.outbox = [];
    this.givenEarly.clear();
    for (let early = this.topLine; early < this.firstOwned; early++) this.givenEarly.set(early, this.rowAt(early).text);
  }

  /** Resizes, and returns the number that `line` has after the reflow. */
  resize({ cols, rows }: Size, line: number): number {
    const { normal } = this.core.buffers;
    let index = Math.max(0, line - this.trimmed);
    // A reflow may remove a continuation row, but never the row that its line starts on.
    while (cols !== this.terminal.cols && index > 0 && normal.lines.get(index).isWrapped) index--;
    const marker = normal.addMarker(index);
    this.terminal.resize(cols, rows);
    const moved = this.trimmed + Math.max(0, marker.line);
    marker.dispose();
    return moved;
  }

  /** A full reset, which keeps the rows that still wait for the scrollback. */
  reset(): void {
    this.trimmed = this.topLine + this.terminal.rows;
    this.firstOwned = this.trimmed;
    this.givenEarly.clear();
    this.core.reset();
    this.countTrims();
  }

  private get topLine(): number {
    return this.trimmed + this.core.buffers.normal.ybase;
  }

  private rowAt(line: number): Row {
    return this.reader.read(this.core.buffers.normal, line - this.trimmed, this.terminal.cols);
  }

  private countTrims(): void {
    this.core.buffers.normal.lines.onTrim((count) => {
      this.trimmed += count;
    });
  }

  private collect(): void {
    for (const [line, text] of this.givenEarly) {
      if (line < this.firstOwned && (line >= this.cursorLine || this.rowAt(line).text !== text)) this.firstOwned = line;
      if (line < this.topLine || line >= this.firstOwned) this.givenEarly.delete(line);
    }
    for (; this.firstOwned < this.topLine; this.firstOwned++) this.outbox.push(this.rowAt(this.firstOwned));
  }
}

/** Hermes's input grows to eight rows; an attachment bar may stand above it. */
const REACH = 12;
const RULE = /^(?:\x1b\[[\d;]*m|─)+$/;
const STATUS_BAR = / [⚕☤] /;

/** The first row of Hermes's prompt: the full-width rule above the cursor, or the status bar on it. */
function findPromptBlock(rows: readonly Row[], cursorRow: number, cols: number): number | null {
  for (let at = cursorRow - 1; at >= Math.max(0, cursorRow - REACH); at--) {
    const row = rows[at];
    if (!row || row.width < cols - 1 || row.wrapped || !RULE.test(row.text)) continue;
    return STATUS_BAR.test(rows[at - 1]?.text ?? '') ? at - 1 : at;
  }
  return null;
}
