import { groupBy } from '../../base/collections.ts';
import { cellsOf, truncate } from '../../base/text/cells.ts';
import { plainLine } from '../../base/text/plain-text.ts';
import { counted } from '../../base/text/words.ts';
import type { CodeMap } from '../graph.ts';

/** The figures under a map's title. */
export function headlineOf({ modules, edges, packages, files }: CodeMap): string {
  const languages = [...groupBy(Object.values(files), ({ language }) => language)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([language]) => language);
  const figures = [
    counted(modules.length, 'module'),
    counted(packages.length, 'package'),
    counted(edges.length, 'import'),
  ];
  return [...figures, languages.join(', ')].filter(Boolean).join(' · ');
}

export function verdictOf({ cycles }: CodeMap): string {
  if (cycles.length === 0) return 'no cycles';
  return `${counted(cycles.length, 'cycle')} through ${counted(cycles.flat().length, 'file')}`;
}

/** The shortest ending of each name that tells it from the others. */
export function shortNames(names: readonly string[]): Map<string, string> {
  const ending = (name: string, parts: number): string =>
    (name.match(/[^/]+(?:\/\*?$|\/)?/g) ?? []).slice(-parts).join('');
  const short = new Map<string, string>();
  for (let parts = 1, left = names; left.length > 0; parts++) {
    const alike = groupBy(left, (name) => ending(name, parts));
    for (const [text, same] of alike)
      for (const name of same) if (same.length === 1 || name === text) short.set(name, text);
    left = left.filter((name) => !short.has(name));
  }
  return short;
}

/** Drops folders from the front, since the end of a path says more than its start. */
export function shortenPath(path: string, cells: number): string {
  let kept = plainLine(path);
  while (cellsOf(kept) > cells && /^(?:…\/)?[^/…]+\/[^*]/.test(kept)) kept = kept.replace(/^(?:…\/)?[^/]+/, '…');
  return truncate(kept, cells);
}
