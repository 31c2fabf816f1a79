import { dirname } from 'node:path';
import { groupBy, sum } from '../../base/collections.ts';
import { sha256 } from '../../base/digest.ts';
import { counted, listNames } from '../../base/text/words.ts';
import {
  type Bundle,
  byText,
  type CodeMap,
  type Edge,
  type Finding,
  isDependency,
  liftEdges,
  runsAtLoad,
} from '../graph.ts';
import { cheapestCut, costOf } from './cut.ts';
import { findCycles, linksWithin, loopThrough, outgoing } from './cycles.ts';

type Graph = Pick<CodeMap, 'edges' | 'cycles' | 'files'>;
type Draft = Omit<Finding, 'severity'>;

const HUB_DEGREE = 10;
const WIDE_FAN_OUT = 25;
const LARGE_FILE_LINES = 1500;
/** Of each kind that concerns a single file, only the worst are worth a reader's time. */
const MOST_OF_A_KIND = 10;

/** What is wrong with the structure, worst first. Tests count only when they are part of a cycle. */
export function rankFindings({ edges, cycles, files }: Graph): Finding[] {
  const dependencies = edges.filter(isDependency);
  const inProduct = dependencies.filter(({ from, to }) => !files[from]?.test && !files[to]?.test);
  const tangles = linksWithin(cycles, dependencies).flatMap((inside, index) =>
    fileCycles(cycles[index] ?? [], inside, files),
  );
  return [...tangles, ...packageCycles(inProduct), ...strainedFiles(inProduct, files)]
    .map(({ id, kind, score: exact, ...rest }): Finding => {
      const score = Math.round(exact);
      return { id, kind, severity: score >= 70 ? 'high' : score >= 40 ? 'medium' : 'low', score, ...rest };
    })
    .sort((a, b) => b.score - a.score || byText(a.id, b.id));
}

/** Grows from `low` towards `high` as `size` passes `threshold`. */
const scale = (low: number, high: number, size: number, threshold: number): number =>
  high - (high - low) * Math.sqrt(threshold / size);

const idOf = (kind: Finding['kind'], members: readonly string[]): string =>
  `${kind}-${sha256(members.toSorted().join('\0')).slice(0, 8)}`;

/** A cycle, and on their own any smaller ones within it that run at load: those are the more urgent and the cheaper. */
function fileCycles(members: readonly string[], inside: readonly Edge[], files: Graph['files']): Draft[] {
  // Rust links a crate as a whole, so the order of loading cannot go wrong there.
  const loading = files[members[0] ?? '']?.language === 'Rust' ? [] : inside.filter(runsAtLoad);
  const cores = findCycles(loading);
  const draft = (kind: Finding['kind'], paths: readonly string[], edges: readonly Edge[], atLoad: boolean): Draft => {
    const cut = cheapestCut(edges, costOf);
    const [low, high] = paths.every((path) => files[path]?.test) ? [20, 35] : atLoad ? [75, 100] : [50, 69];
    return {
      id: idOf(kind, paths),
      kind,
      score: scale(low, high, paths.length, 2),
      summary: `${counted(paths.length, 'file')} import each other${atLoad ? ' as they load' : ''}: ${listNames(paths, 3)}`,
      advice: `Remove ${counted(cut.length, 'import')}: move what is shared into a module that imports neither side, or pass it in.`,
      files: paths,
      loop: cut[0] ? loopThrough(cut[0], edges) : [],
      cut,
    };
  };
  if (cores[0]?.length === members.length) return [draft('cycle', members, inside, true)];
  const within = linksWithin(cores, loading).map((edges, index) =>
    draft('load-cycle', cores[index] ?? [], edges, true),
  );
  return [draft('cycle', members, inside, false), ...within];
}

/** Of the two folders side by side that hold these files, the one with `file`. A folder may use its own subfolders. */
function siblingFolder(file: string, other: string): string | undefined {
  let shared = 0;
  while (shared < file.length && file[shared] === other[shared]) shared++;
  const end = file.indexOf('/', shared);
  return end < 0 ? undefined : file.slice(0, end);
}

function packageCycles(edges: readonly Edge[]): Draft[] {
  const bundles = liftEdges(edges, siblingFolder);
  const cycles = findCycles(bundles);
  return linksWithin(cycles, bundles).map((inside, index) => {
    const folders = cycles[index] ?? [];
    const cutBundles = cheapestCut(inside, (bundle: Bundle) => sum(bundle.edges, costOf));
    const cut = cutBundles.flatMap((bundle) => bundle.edges);
    return {
      id: idOf('package-cycle', folders),
      kind: 'package-cycle',
      score: scale(40, 65, folders.length, 2),
      summary: `${counted(folders.length, 'folder')} depend on each other: ${listNames(folders, 3)}`,
      advice: `Remove ${counted(cut.length, 'import')}, or move the files, so that the folders depend one way.`,
      files: [...new Set(cut.flatMap(({ from, to }) => [from, to]))].sort(),
      loop: cutBundles[0] ? loopThrough(cutBundles[0], inside) : [],
      cut,
    };
  });
}

function strainedFiles(edges: readonly Edge[], files: Graph['files']): Draft[] {
  const importers = groupBy(edges, ({ to }) => to);
  // A file of re-exports is wide on purpose.
  const imported = outgoing(edges.filter(({ kind }) => kind !== 'reexport'));

  const drafts = Object.entries(files).flatMap(([path, { language, lines, test }]): Draft[] => {
    const draft = (kind: Finding['kind'], score: number, summary: string, advice: string): Draft[] => [
      { id: idOf(kind, [path]), kind, score, summary: `${path} ${summary}`, advice, files: [path], loop: [], cut: [] },
    ];
    const go = language === 'Go';
    const fanOut = new Set(imported.get(path)?.map(({ to }) => (go ? dirname(to) : to))).size;
    // Go's edges reach every file of a package, and say nothing of which file is used.
    const fanIn = go ? 0 : (importers.get(path)?.length ?? 0);
    if (Math.min(fanIn, fanOut) >= HUB_DEGREE) {
      const summary = `is imported by ${fanIn} files and imports ${fanOut}`;
      const advice = 'Split off what its importers use, so that they stop depending on all that it imports.';
      return draft('hub', scale(35, 60, fanIn * fanOut, HUB_DEGREE ** 2), summary, advice);
    }
    if (fanOut >= WIDE_FAN_OUT) {
      const advice = 'Unless it only wires the program together, split it by job.';
      return draft('fan-out', scale(20, 45, fanOut, WIDE_FAN_OUT), `imports ${fanOut} modules`, advice);
    }
    if (test || lines < LARGE_FILE_LINES) return [];
    const advice = 'Unless it is generated, split it by job.';
    return draft('large-file', scale(15, 45, lines, LARGE_FILE_LINES), `has ${counted(lines, 'line')}`, advice);
  });
  return [...groupBy(drafts, ({ kind }) => kind).values()].flatMap((same) =>
    same.sort((a, b) => b.score - a.score).slice(0, MOST_OF_A_KIND),
  );
}
