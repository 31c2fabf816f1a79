import { groupBy } from '../../base/collections.ts';
import { byText, type Edge, type Link } from '../graph.ts';

/** A link between two groups of files, and the edges that make it. */
export interface Bundle extends Link {
  readonly edges: readonly Edge[];
}

/** The graph one level up. `groupOf` also gets the file at the other end; a file without a group drops out. */
export function liftEdges(
  edges: readonly Edge[],
  groupOf: (file: string, other: string) => string | undefined,
): Bundle[] {
  const bundles = groupBy(edges, (edge) => {
    const [from, to] = [groupOf(edge.from, edge.to), groupOf(edge.to, edge.from)];
    return from === undefined || to === undefined || from === to ? '' : `${from}\0${to}`;
  });
  bundles.delete('');
  return [...bundles]
    .sort(([a], [b]) => byText(a, b))
    .map(([key, edges]) => {
      const [from = '', to = ''] = key.split('\0');
      return { from, to, edges };
    });
}
