import { cellsOf, truncate } from '../../../base/text/cells.ts';
import { plainLine } from '../../../base/text/plain-text.ts';
import type { Finding } from '../../graph.ts';
import type { Arrow } from '../overview.ts';
import { type Attributes, type Markup, tag } from './markup.ts';

export const COLOUR = {
  page: '#0d1117',
  card: '#161b24',
  rule: '#2a3140',
  text: '#e6edf3',
  dim: '#8b96a8',
  arrow: '#62708a',
  cell: '#58a6ff',
  ok: '#3fb950',
  upward: '#e3b341',
  cycle: '#ff6b6b',
} as const;

/** Red and amber are kept for what is wrong. */
export const AREA_COLOURS = ['#58a6ff', '#39c5bb', '#bc8cff', '#7ee787', '#f0a6d8', '#a5d6ff', '#b8c0cc'];

export const SEVERITY_COLOURS: Readonly<Record<Finding['severity'], string>> = {
  high: COLOUR.cycle,
  medium: COLOUR.upward,
  low: COLOUR.dim,
};

export const alarmOf = ({ tangled }: Arrow): 'cycle' | 'upward' => (tangled ? 'cycle' : 'upward');

/** Monospaced, so that widths are known without measuring a font. */
export const FONT = 'ui-monospace,SFMono-Regular,Menlo,Consolas,DejaVu Sans Mono,monospace';
const CELL_WIDTH = 0.605;

export const textWidth = (text: string, size: number): number => cellsOf(text) * size * CELL_WIDTH;

export const fit = (text: string, width: number, size: number): string =>
  truncate(plainLine(text), Math.floor(width / (size * CELL_WIDTH)));

export const label = (text: string, x: number, y: number, size: number, fill: string, more: Attributes = {}): Markup =>
  tag('text', { x, y, 'font-size': size, fill, ...more }, text);

/** A part of the picture, drawn from its own top left corner. */
export interface Panel {
  readonly width: number;
  readonly height: number;
  readonly content: readonly Markup[];
}

export const placed = ({ content }: Panel, x: number, y: number): Markup =>
  tag('g', { transform: `translate(${Math.round(x)} ${Math.round(y)})` }, content);
