import { groupBy } from '../../base/collections.ts';
import { byText, type Link } from '../graph.ts';

export const outgoing = <Each extends Link>(links: Iterable<Each>): Map<string, Each[]> =>
  groupBy(links, ({ from }) => from);

/**
 * The groups of two or more nodes that all reach one another, largest first (Tarjan's algorithm, with a stack of its
 * own since a chain of imports can be deeper than the call stack).
 */
export function findCycles(links: readonly Link[]): string[][] {
  const next = outgoing(links);
  const visits = new Map<string, { readonly index: number; low: number }>();
  const open: string[] = [];
  const groups: string[][] = [];
  const enter = (node: string) => {
    const visit = { index: visits.size, low: visits.size };
    visits.set(node, visit);
    return { visit, height: open.push(node) - 1, rest: (next.get(node) ?? []).values() };
  };
  const closed = new Set<string>();

  for (const start of next.keys()) {
    const trail = visits.has(start) ? [] : [enter(start)];
    for (let top = trail.at(-1); top; top = trail.at(-1)) {
      const to = top.rest.next().value?.to;
      if (to !== undefined) {
        const known = visits.get(to);
        if (!known) trail.push(enter(to));
        else if (!closed.has(to)) top.visit.low = Math.min(top.visit.low, known.index);
        continue;
      }
      trail.pop();
      const below = trail.at(-1)?.visit;
      if (below) below.low = Math.min(below.low, top.visit.low);
      if (top.visit.low < top.visit.index) continue;
      const group = open.splice(top.height);
      for (const node of group) closed.add(node);
      if (group.length > 1) groups.push(fromLeast(group));
    }
  }
  return groups.sort((a, b) => b.length - a.length || byText(a[0] ?? '', b[0] ?? ''));
}

/** Turned to start at its first name, so that a ring reads the same wherever it was entered. */
function fromLeast(group: readonly string[]): string[] {
  const at = group.indexOf(group.toSorted()[0] ?? '');
  return [...group.slice(at), ...group.slice(0, at)];
}

/** The links that lie within each group. */
export function linksWithin<Each extends Link>(
  groups: readonly (readonly string[])[],
  links: readonly Each[],
): Each[][] {
  const groupOf = new Map(groups.flatMap((group, index) => group.map((node) => [node, index] as const)));
  const inside = groupBy(links, ({ from, to }) => (groupOf.get(from) === groupOf.get(to) ? groupOf.get(from) : -1));
  return groups.map((_, index) => inside.get(index) ?? []);
}

/** Each node that `start` reaches, nearest first, with the node that it was reached from. Stops at `goal`. */
export function search(next: ReadonlyMap<string, readonly Link[]>, start: string, goal?: string): Map<string, string> {
  const reached = new Map([[start, start]]);
  for (const node of reached.keys()) {
    for (const { to } of next.get(node) ?? []) {
      if (!reached.has(to)) reached.set(to, node);
      if (to === goal) return reached;
    }
  }
  return reached;
}

/** The nodes of the shortest loop that takes this link. */
export function loopThrough({ from, to }: Link, links: readonly Link[]): string[] {
  const reached = search(outgoing(links), to, from);
  const back: string[] = [];
  for (let node = from; node !== to; back.push(node)) node = reached.get(node) ?? to;
  return [from, ...back.reverse()];
}
