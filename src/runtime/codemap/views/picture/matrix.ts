import { counted } from '../../../base/text/words.ts';
import type { Box, Overview } from '../overview.ts';
import { shortNames } from '../summary.ts';
import { tag } from './markup.ts';
import { alarmOf, COLOUR, fit, label, type Panel, textWidth } from './style.ts';

const WIDEST_NAME = 170;

/** A row for each importer and a column for what it imports, both in the order of the layers. It never gets crowded. */
export function drawMatrix({ boxes, arrows }: Overview, colourOf: (box: Box) => string): Panel {
  const cell = Math.max(14, Math.min(30, Math.floor(480 / boxes.length)));
  const short = shortNames(boxes.map(({ name }) => name));
  const names = boxes.map(({ name }) => fit(short.get(name) ?? name, WIDEST_NAME, 10));
  const margin = Math.max(0, ...names.map((name) => textWidth(name, 10))) + 10;
  const size = cell * boxes.length;
  const indexes = new Map(boxes.map(({ name }, index) => [name, index]));
  const square = (row: number, column: number) => ({
    x: margin + column * cell + 1,
    y: row * cell + 1,
    width: cell - 2,
    height: cell - 2,
    rx: 2,
  });
  const heaviest = arrows.reduce((most, { imports }) => Math.max(most, imports), 1);

  const headings = boxes.flatMap((box, index) => {
    const middle = (index + 0.5) * cell + 3.5;
    const turned = { transform: `translate(${margin + middle} ${size + 8}) rotate(-90)`, 'text-anchor': 'end' };
    const line = { fill: COLOUR.text, 'fill-opacity': index % 2 === 0 ? 0.025 : 0 };
    return [
      tag('rect', { x: margin, y: index * cell, width: size, height: cell, ...line }),
      tag('rect', { x: margin + index * cell, y: 0, width: cell, height: size, ...line }),
      tag('rect', { ...square(index, index), fill: COLOUR.rule }),
      label(names[index] ?? '', margin - 8, middle, 10, colourOf(box), { 'text-anchor': 'end' }),
      label(names[index] ?? '', 0, 0, 10, colourOf(box), turned),
    ];
  });
  const cells = arrows.map((arrow) =>
    tag(
      'rect',
      {
        ...square(indexes.get(arrow.from) ?? 0, indexes.get(arrow.to) ?? 0),
        fill: arrow.back ? COLOUR[alarmOf(arrow)] : COLOUR.cell,
        'fill-opacity': Math.min(
          1,
          (arrow.back ? 0.55 : 0.3) + (0.7 * Math.log(arrow.imports)) / Math.log(heaviest + 1),
        ),
        class: 'arrow',
        'data-from': arrow.from,
        'data-to': arrow.to,
      },
      tag('title', {}, `${arrow.from} → ${arrow.to}: ${counted(arrow.imports, 'import')}`),
    ),
  );
  const ground = tag('rect', { x: margin, width: size, height: size, rx: 4, fill: COLOUR.card });
  return { width: margin + size, height: size + margin, content: [ground, ...headings, ...cells] };
}
