import { groupBy, sum } from '../../base/collections.ts';
import { cheapestCut, costOf } from '../analysis/cut.ts';
import { findCycles, linksWithin, outgoing } from '../analysis/cycles.ts';
import { byText, type CodeMap, isDependency, type Link, liftEdges } from '../graph.ts';
import { type Detail, type Group, groupFiles } from './grouping.ts';

export interface Box extends Group {
  readonly lines: number;
  /** How many of its files are in a cycle. */
  readonly tangled: number;
  /** 0 for a box that imports no other; otherwise one more than the highest that it imports. */
  readonly level: number;
}

export interface Arrow extends Link {
  readonly imports: number;
  /** It points up the layers. */
  readonly back: boolean;
  /** It points down to a box that is also reached by way of others. */
  readonly implied: boolean;
  /** It holds an import that is part of a cycle of files. */
  readonly tangled: boolean;
}

/** The map at a size that a person can take in. Every view draws this. */
export interface Overview {
  /** From the top layer down. */
  readonly boxes: readonly Box[];
  readonly arrows: readonly Arrow[];
  readonly hiddenTests: number;
}

export const DEFAULT_BOXES = 32;

/** Tests import everything, so in a project too large to draw file by file they are left out unless asked for. */
export function overviewOf(map: CodeMap, detail: Detail = DEFAULT_BOXES, withTests = false): Overview {
  const product = map.modules.filter((path) => !map.files[path]?.test);
  const crowded = typeof detail === 'number' && map.modules.length > detail;
  const files = crowded && !withTests && product.length > 0 ? product : map.modules;
  const ends = groupBy(
    map.edges.flatMap(({ from, to }) => [from, to]),
    String,
  );
  const groups = groupFiles(files, detail, (file) => 1 + (ends.get(file)?.length ?? 0));
  const groupOf = new Map(groups.flatMap(({ name, files }) => files.map((file) => [file, name] as const)));
  const bundles = liftEdges(map.edges, (file) => groupOf.get(file));

  // Links that are no dependency are drawn only where they run with the layers.
  const declares = new Set(bundles.filter(({ edges }) => !edges.some(isDependency)));
  const back = new Set(
    linksWithin(findCycles(bundles), bundles).flatMap((inside) =>
      cheapestCut(inside, (bundle) => (declares.has(bundle) ? 0.01 : sum(bundle.edges, costOf))),
    ),
  );
  const { levels, isImplied } = layer(
    groups,
    bundles.filter((bundle) => !back.has(bundle)),
  );
  const inCycles = new Set(linksWithin(map.cycles, map.edges.filter(isDependency)).flat());
  const tangledFiles = new Set(map.cycles.flat());

  const boxes = groups.map((group) => ({
    ...group,
    lines: sum(group.files, (file) => map.files[file]?.lines ?? 0),
    tangled: group.files.filter((file) => tangledFiles.has(file)).length,
    level: levels.get(group.name) ?? 0,
  }));
  return {
    boxes: boxes.sort((a, b) => b.level - a.level || byText(a.name, b.name)),
    arrows: bundles
      .filter((bundle) => !(back.has(bundle) && declares.has(bundle)))
      .map((bundle) => ({
        from: bundle.from,
        to: bundle.to,
        imports: bundle.edges.length,
        back: back.has(bundle),
        implied: !back.has(bundle) && isImplied(bundle),
        tangled: bundle.edges.some((edge) => inCycles.has(edge)),
      })),
    hiddenTests: map.modules.length - files.length,
  };
}

/** Works up from the bottom of a graph without cycles. What a box reaches is kept as a set of bits. */
function layer(groups: readonly Group[], links: readonly Link[]) {
  const [below, above] = [outgoing(links), groupBy(links, ({ to }) => to)];
  const bits = new Map(groups.map(({ name }, index) => [name, 1n << BigInt(index)]));
  const waiting = new Map(groups.map(({ name }) => [name, below.get(name)?.length ?? 0]));
  const levels = new Map<string, number>();
  const reached = new Map<string, bigint>();
  const indirectly = new Map<string, bigint>();

  const ready = [...waiting.keys()].filter((name) => waiting.get(name) === 0);
  for (const name of ready) {
    const imported = below.get(name)?.map(({ to }) => to) ?? [];
    const further = imported.reduce((all, to) => all | (reached.get(to) ?? 0n), 0n);
    indirectly.set(name, further);
    reached.set(
      name,
      imported.reduce((all, to) => all | (bits.get(to) ?? 0n), further),
    );
    levels.set(
      name,
      imported.reduce((level, to) => Math.max(level, 1 + (levels.get(to) ?? 0)), 0),
    );
    for (const { from } of above.get(name) ?? []) {
      waiting.set(from, (waiting.get(from) ?? 0) - 1);
      if (waiting.get(from) === 0) ready.push(from);
    }
  }
  const isImplied = ({ from, to }: Link): boolean => ((indirectly.get(from) ?? 0n) & (bits.get(to) ?? 0n)) !== 0n;
  return { levels, isImplied };
}
