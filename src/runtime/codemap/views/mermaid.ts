import { mermaidLabel } from '../../base/text/plain-text.ts';
import { counted } from '../../base/text/words.ts';
import type { Overview } from './overview.ts';

/** Beyond this many, arrows that others imply are left out. */
const MOST_ARROWS = 80;

/** Ids are omh's own and labels are escaped, so no file name can add to the diagram. */
export function mermaidOf({ boxes, arrows }: Overview, complete: boolean): string {
  const ids = new Map(boxes.map(({ name }, index) => [name, `n${index}`]));
  const drawn = complete || arrows.length <= MOST_ARROWS ? arrows : arrows.filter(({ implied }) => !implied);
  const tangledBoxes = boxes.filter(({ tangled }) => tangled > 0).map(({ name }) => ids.get(name));
  const tangledArrows = drawn.flatMap(({ tangled }, index) => (tangled ? [index] : []));
  const lines = [
    ...boxes.map(({ name, files }) => {
      const size = files[0] === name ? '' : `<br/>${counted(files.length, 'file')}`;
      return `${ids.get(name)}["${mermaidLabel(name)}${size}"]`;
    }),
    ...drawn.map(
      ({ from, to, imports, back }) =>
        `${ids.get(from)} ${back ? '-.->' : '-->'}${imports > 1 ? `|${imports}|` : ''} ${ids.get(to)}`,
    ),
  ];
  if (tangledBoxes.length > 0)
    lines.push('classDef cycle stroke:#e5484d,stroke-width:2px', `class ${tangledBoxes} cycle`);
  if (tangledArrows.length > 0) lines.push(`linkStyle ${tangledArrows} stroke:#e5484d`);
  if (drawn !== arrows) lines.push(`%% Left out: ${counted(arrows.length - drawn.length, 'arrow')} that others imply.`);
  return ['flowchart TD', ...lines].join('\n  ');
}
