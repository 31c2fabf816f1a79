import { groupBy } from '../../../base/collections.ts';
import { counted } from '../../../base/text/words.ts';
import type { CodeMap, Finding } from '../../graph.ts';
import type { Box, Overview } from '../overview.ts';
import { headlineOf, verdictOf } from '../summary.ts';
import { arrowsToDraw, drawDiagram } from './diagram.ts';
import { type Markup, SIGNATURE, tag } from './markup.ts';
import { drawMatrix } from './matrix.ts';
import { AREA_COLOURS, COLOUR, FONT, fit, label, type Panel, placed, SEVERITY_COLOURS, textWidth } from './style.ts';

/** Laying out more takes minutes, and nobody could read the result. */
export const MOST_BOXES = 120;

const MARGIN = 36;
const HEADER = 148;
const TOP_FINDINGS = 5;

/** One picture that needs no other file, font or script. */
export function svgOf(map: CodeMap, overview: Overview, title: string): string {
  return `${SIGNATURE}\n${drawPicture(map, overview, title, map.findings.slice(0, TOP_FINDINGS)).markup}`;
}

export function drawPicture(map: CodeMap, overview: Overview, title: string, findings: readonly Finding[]): Markup {
  const colourOf = areaColours(overview.boxes);
  const arrows = arrowsToDraw(overview);
  const diagram = drawDiagram(overview.boxes, arrows, colourOf);
  const matrix = drawMatrix(overview, colourOf);
  const [leftWidth, rightWidth] = [Math.max(diagram.width, 420), Math.max(matrix.width, 580)];
  const list = drawFindings(findings, rightWidth);
  const right = MARGIN + leftWidth + 56;
  const width = Math.ceil(right + rightWidth + MARGIN);
  const bottom = HEADER + Math.max(diagram.height, matrix.height + list.height) + 28;
  const height = Math.ceil(bottom + 48);
  const omitted = overview.arrows.length - arrows.length;
  const notes = [
    omitted > 0 && `${counted(omitted, 'more link')} in the matrix`,
    overview.hiddenTests > 0 && `${counted(overview.hiddenTests, 'test file')} not drawn`,
    map.skipped.length > 0 && `${counted(map.skipped.length, 'file')} skipped`,
  ];
  const verdict = map.cycles.length > 0 ? COLOUR.cycle : COLOUR.ok;
  const rule = (y: number): Markup => tag('path', { d: `M${MARGIN} ${y}H${width - MARGIN}`, stroke: COLOUR.rule });

  return tag(
    'svg',
    { xmlns: 'http://www.w3.org/2000/svg', width, height, viewBox: `0 0 ${width} ${height}`, 'font-family': FONT },
    tag('title', {}, `The imports of ${title}`),
    tag('rect', { width, height, rx: 14, fill: COLOUR.page }),
    label(fit(title, width / 2, 24), MARGIN, 52, 24, COLOUR.text, { 'font-weight': 700 }),
    label(headlineOf(map), MARGIN, 76, 13, COLOUR.dim),
    label(verdictOf(map), width - MARGIN, 52, 15, verdict, { 'text-anchor': 'end', 'font-weight': 700 }),
    rule(94),
    heading('LAYERS', 'an arrow points at what is imported', MARGIN, 124),
    placed(diagram, MARGIN + (leftWidth - diagram.width) / 2, HEADER),
    heading('ALL LINKS', 'a row imports a column', right, 124),
    placed(matrix, right, HEADER),
    placed(list, right, HEADER + matrix.height),
    rule(Math.round(bottom)),
    drawLegend(bottom + 28),
    label(notes.filter(Boolean).join(' · '), width - MARGIN, 76, 11, COLOUR.dim, { 'text-anchor': 'end' }),
  );
}

/** Boxes that share a parent folder share a colour. */
function areaColours(boxes: readonly Box[]): (box: Box) => string {
  const areaOf = ({ name }: Box): string => name.replace(/[^/]+\/?$|^\.\/\*$/, '');
  const areas = [...groupBy(boxes, areaOf)].sort(([, a], [, b]) => b.length - a.length).map(([area]) => area);
  return (box) => AREA_COLOURS[Math.min(areas.indexOf(areaOf(box)), AREA_COLOURS.length - 1)] ?? COLOUR.dim;
}

function heading(name: string, hint: string, x: number, y: number): Markup {
  const bold = label(name, x, y, 12, COLOUR.text, { 'font-weight': 700 });
  return tag('g', {}, bold, label(hint, x + textWidth(name, 12) + 12, y, 11, COLOUR.dim));
}

function drawFindings(findings: readonly Finding[], width: number): Panel {
  if (findings.length === 0) return { width, height: 0, content: [] };
  const cards = findings.map(({ severity, summary, advice, cut: [first] }, index) => {
    const y = 44 + index * 54;
    const next = first ? `cut ${first.from}:${first.line} → ${first.to}` : advice;
    return tag(
      'g',
      {},
      tag('title', {}, `${summary}\n${advice}`),
      tag('rect', { y, width, height: 46, rx: 6, fill: COLOUR.card }),
      tag('circle', { cx: 16, cy: y + 16, r: 4, fill: SEVERITY_COLOURS[severity] }),
      label(fit(summary, width - 40, 11), 30, y + 20, 11, COLOUR.text),
      label(fit(next, width - 40, 10), 30, y + 36, 10, COLOUR.dim),
    );
  });
  return { width, height: 36 + cards.length * 54, content: [heading('FINDINGS', 'worst first', 0, 30), ...cards] };
}

function drawLegend(y: number): Markup[] {
  const entries = [
    [COLOUR.arrow, '──', 'imports'],
    [COLOUR.upward, '╌╌', 'points up the layers'],
    [COLOUR.cycle, '╌╌', 'points up, in a cycle of files'],
    [COLOUR.cycle, ' ↻', 'files in a cycle'],
    [COLOUR.text, '/*', 'the rest of a folder'],
  ] as const;
  let x = MARGIN;
  return entries.flatMap(([colour, sign, meaning]) => {
    const parts = [
      label(sign, x + 14, y, 11, colour, { 'text-anchor': 'end' }),
      label(meaning, x + 22, y, 11, COLOUR.dim),
    ];
    x += textWidth(meaning, 11) + 48;
    return parts;
  });
}
