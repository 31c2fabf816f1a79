import { groupBy } from '../../../base/collections.ts';
import { counted } from '../../../base/text/words.ts';
import type { Arrow, Box, Overview } from '../overview.ts';
import { shortenPath } from '../summary.ts';
import { BOX_HEIGHT, type Layout, layOut, type Point } from './layout.ts';
import { type Markup, tag } from './markup.ts';
import { alarmOf, COLOUR, fit, label, type Panel, textWidth } from './style.ts';

const MOST_UPWARD = 8;
const WIDEST_TEXT = 210;

/** A few arrows are all drawn. Of many, the layers and the heaviest that run against them; the matrix has the rest. */
export function arrowsToDraw({ boxes, arrows }: Overview): Arrow[] {
  if (arrows.length <= Math.max(16, boxes.length * 1.5)) return [...arrows];
  const upward = arrows
    .filter(({ back }) => back)
    .sort((a, b) => Number(b.tangled) - Number(a.tangled) || b.imports - a.imports);
  return [...arrows.filter(({ back, implied }) => !back && !implied), ...upward.slice(0, MOST_UPWARD)];
}

export function drawDiagram(boxes: readonly Box[], arrows: readonly Arrow[], colourOf: (box: Box) => string): Panel {
  const layout = layOut(boxes, arrows, widthOf);
  const port = assignPorts(boxes, arrows, layout);
  const content = [
    ...arrows.map((arrow) => drawArrow(arrow, [port(arrow, 1), ...(layout.bends.get(arrow) ?? []), port(arrow, -1)])),
    ...boxes.map((box, index) => drawBox(box, index, layout.centres.get(box.name) ?? { x: 0, y: 0 }, colourOf(box))),
  ];
  return { width: layout.width, height: layout.height, content };
}

function textsOf({ name, files, lines, tangled }: Box) {
  const [, folder = '', own = name] = /^(.*?\/)??([^/]+(?:\/\*?)?)$/s.exec(name) ?? [];
  const single = files[0] === name;
  const size = single ? counted(lines, 'line') : counted(files.length, 'file');
  const place = shortenPath(folder.slice(0, -1), 20);
  return {
    title: fit(own, WIDEST_TEXT, 13),
    note: place ? `${place} · ${size}` : size,
    badge: tangled > 0 ? `↻${single ? '' : tangled}` : '',
  };
}

function widthOf(box: Box): number {
  const { title, note, badge } = textsOf(box);
  return 28 + Math.max(textWidth(title, 13) + (badge ? textWidth(badge, 11) + 10 : 0), textWidth(note, 10));
}

function drawBox(box: Box, index: number, centre: Point, colour: string): Markup {
  const { title, note, badge } = textsOf(box);
  const width = widthOf(box);
  const [x, y] = [centre.x - width / 2, centre.y - BOX_HEIGHT / 2];
  const frame = { x, y, width, height: BOX_HEIGHT, rx: 8 };
  const cycle = box.tangled > 0 ? `, ${box.tangled} in a cycle` : '';
  return tag(
    'g',
    { class: 'box', 'data-box': index },
    tag('title', {}, `${box.name}: ${counted(box.files.length, 'file')}, ${counted(box.lines, 'line')}${cycle}`),
    tag('rect', { ...frame, fill: COLOUR.page }),
    tag('rect', { ...frame, fill: colour, 'fill-opacity': 0.13, stroke: colour, 'stroke-opacity': 0.75 }),
    label(title, x + 14, y + 20, 13, COLOUR.text, { 'font-weight': 700 }),
    label(note, x + 14, y + 36, 10, COLOUR.dim),
    badge !== '' &&
      label(badge, x + width - 10, y + 20, 11, COLOUR.cycle, { 'text-anchor': 'end', 'font-weight': 700 }),
  );
}

/** Spreads the arrows along the bottom (1) and top (-1) of each box, in the order of where they lead. */
function assignPorts(boxes: readonly Box[], arrows: readonly Arrow[], { centres, bends }: Layout) {
  const widths = new Map(boxes.map((box) => [box.name, widthOf(box)]));
  const boxAt = (arrow: Arrow, side: number): string => (side > 0 === arrow.back ? arrow.to : arrow.from);
  const sharing = (side: number) => {
    const towards = (arrow: Arrow): number =>
      (bends.get(arrow)?.at(side > 0 ? 0 : -1) ?? centres.get(boxAt(arrow, -side)))?.x ?? 0;
    return groupBy(
      arrows.toSorted((a, b) => towards(a) - towards(b)),
      (arrow) => boxAt(arrow, side),
    );
  };
  const [bottoms, tops] = [sharing(1), sharing(-1)];
  return (arrow: Arrow, side: 1 | -1): Point => {
    const name = boxAt(arrow, side);
    const all = (side > 0 ? bottoms : tops).get(name) ?? [];
    const { x = 0, y = 0 } = centres.get(name) ?? {};
    const step = Math.min(22, ((widths.get(name) ?? 0) - 16) / all.length);
    return { x: x + (all.indexOf(arrow) - (all.length - 1) / 2) * step, y: y + (side * BOX_HEIGHT) / 2 };
  };
}

const HEAD = 7;

function drawArrow(arrow: Arrow, downwards: readonly Point[]): Markup {
  // It runs straight through each row and curves in the gaps, so it never crosses a box.
  const points = downwards.flatMap(({ x, y }, index) =>
    index === 0 || index === downwards.length - 1
      ? [{ x, y }]
      : [-0.4, 0.4].map((part) => ({ x, y: y + part * BOX_HEIGHT })),
  );
  if (arrow.back) points.reverse();
  const tip = points.pop() ?? { x: 0, y: 0 };
  const neck = { x: tip.x, y: tip.y + (arrow.back ? HEAD : -HEAD) };
  const pair = (x: number, y: number): string => `${x.toFixed(1)} ${y.toFixed(1)}`;
  const path = [...points, neck].map(({ x, y }, index, all) => {
    const last = all[index - 1];
    return last ? `C${pair(last.x, (last.y + y) / 2)} ${pair(x, (last.y + y) / 2)} ${pair(x, y)}` : `M${pair(x, y)}`;
  });
  const colour = arrow.back ? COLOUR[alarmOf(arrow)] : COLOUR.arrow;
  return tag(
    'g',
    { class: 'arrow', 'data-from': arrow.from, 'data-to': arrow.to },
    tag('title', {}, `${arrow.from} → ${arrow.to}: ${counted(arrow.imports, 'import')}`),
    tag('path', {
      d: path.join(''),
      fill: 'none',
      stroke: colour,
      'stroke-width': Math.min(3, 1 + Math.log2(arrow.imports) / 4),
      'stroke-dasharray': arrow.back ? '5 3' : undefined,
    }),
    tag('path', { d: `M${pair(tip.x, tip.y)}L${pair(neck.x - 4, neck.y)}h8z`, fill: colour }),
  );
}
