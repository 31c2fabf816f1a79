import { cellsOf, padding, truncate } from '../../runtime/base/text/cells.ts';
import type { Evidence, LaneRow } from '../../runtime/engine/lane-row.ts';
import type { Look } from '../look.ts';
import { type LaneCells, laneCells, STATES } from './lane-cells.ts';
import type { Span } from './line.tsx';

type Column = keyof LaneCells;

/** From the widest window to the narrowest. What a lane is and how far it can be trusted go last. */
const LAYOUTS: readonly (readonly Column[])[] = [
  ['route', 'turn', 'tokens', 'cache', 'cost', 'state'],
  ['route', 'turn', 'tokens', 'cost', 'state'],
  ['route', 'tokens', 'cost', 'state'],
  ['model', 'tokens', 'cost', 'state'],
  ['model', 'cost', 'state'],
  ['cost', 'state'],
  ['state'],
  ['shortState'],
];
const FIGURES: readonly Column[] = ['tokens', 'cache'];
/** Who keeps a row when not all fit. */
const URGENCY: readonly Evidence[] = [
  'waiting',
  'failed',
  'interrupted',
  'running',
  'reported',
  'not_run',
  'verified',
  'cancelled',
];

const GAP = '  ';
const MARK_WIDTH = 3;
const TITLE = { least: 14, most: 40 };
const MAX_CELL = 52;
/** Room for the longest state, so that columns do not jump as lanes move on. */
const STATE_WIDTH = 'Code - reported done'.length;

/** A row a lane, in at most `height` rows. */
export function dockLines(lanes: readonly LaneRow[], cols: number, height: number, look: Look): Span[][] {
  if (height < 1 || lanes.length === 0) return [];
  if (lanes.length <= height) return laneLines(lanes, cols, look);
  const byUrgency = lanes.toSorted((a, b) => URGENCY.indexOf(a.evidence) - URGENCY.indexOf(b.evidence));
  const shown = new Set(byUrgency.slice(0, height - 1));
  const folded = byUrgency.slice(height - 1);
  const counts = URGENCY.map((evidence) => [
    folded.filter((lane) => lane.evidence === evidence).length,
    STATES[evidence].word,
  ]);
  const summary = counts.flatMap(([count, word]) => (count ? [`${count} ${word}`] : [])).join(', ');
  const fold: Span = {
    text: ` ${look.glyphs.ellipsis} ${folded.length} ${shown.size > 0 ? 'more' : 'lanes'}: ${summary}`,
    tone: 'dim',
  };
  return [
    ...laneLines(
      lanes.filter((lane) => shown.has(lane)),
      cols,
      look,
    ),
    [fold],
  ];
}

export function laneLines(lanes: readonly LaneRow[], cols: number, look: Look): Span[][] {
  const rows = lanes.map((lane) => ({ cells: laneCells(lane, look), tone: STATES[lane.evidence].tone }));
  const widths = new Map<Column, number>([['state', STATE_WIDTH]]);
  const width = (column: Column): number => {
    if (!widths.has(column))
      widths.set(column, Math.min(MAX_CELL, Math.max(0, ...rows.map(({ cells }) => cellsOf(cells[column])))));
    return widths.get(column) ?? 0;
  };
  // A failure's reason is worth more than a figure.
  const noteRoom = Math.min(width('note') && width('note') + 2, Math.floor(cols / 5));
  const titleRoom = (columns: readonly Column[]): number =>
    columns.reduce(
      (left, column) => left - (width(column) && width(column) + GAP.length),
      cols - MARK_WIDTH - noteRoom,
    );
  const layout = LAYOUTS.find((columns) => titleRoom(columns) >= Math.min(TITLE.least, width('title'))) ?? [
    'shortState',
  ];
  const titleWidth = Math.max(3, Math.min(TITLE.most, width('title'), titleRoom(layout)));

  const cell = (text: string, cells: number, alignRight = false): string => {
    const cut = truncate(text, cells, look.glyphs.ellipsis);
    return alignRight ? padding(cut, cells) + cut : cut + padding(cut, cells);
  };
  const middle = layout.slice(0, -1).filter((column) => width(column) > 0);
  return rows.map(({ cells, tone }) => [
    { text: ` ${cells.mark} `, tone },
    { text: cell(cells.title, titleWidth) },
    {
      text: middle.map((column) => GAP + cell(cells[column], width(column), FIGURES.includes(column))).join(''),
      tone: 'dim',
    },
    { text: GAP + cells[layout.at(-1) ?? 'state'] + (cells.note && `: ${cells.note}`), tone },
  ]);
}
