import { groupBy } from '../base/collections.ts';

/** How one file depends on another, from the tightest bond to the loosest. */
export const IMPORT_KINDS = ['static', 'reexport', 'require', 'lazy', 'dynamic', 'type', 'test', 'mod'] as const;
export type ImportKind = (typeof IMPORT_KINDS)[number];

export type LanguageName = 'TypeScript' | 'JavaScript' | 'Python' | 'Go' | 'Rust';

export interface Link {
  readonly from: string;
  readonly to: string;
}

/** All the imports of one file by another. `kind` and `line` are those of the tightest. */
export interface Edge extends Link {
  readonly kind: ImportKind;
  readonly line: number;
  /** How many names cross it: a measure of the work that removing it takes. */
  readonly names: number;
}

export interface FileFacts {
  readonly language: LanguageName;
  readonly lines: number;
  readonly test: boolean;
}

export interface PackageEdge extends Link {
  /** The number of edges between files that it stands for. */
  readonly imports: number;
}

export interface Finding {
  /** The same in two maps for as long as the finding concerns the same files. */
  readonly id: string;
  readonly kind: 'cycle' | 'load-cycle' | 'package-cycle' | 'hub' | 'fan-out' | 'large-file';
  readonly severity: 'high' | 'medium' | 'low';
  /** From 0 to 100; findings are sorted by it. */
  readonly score: number;
  readonly summary: string;
  readonly advice: string;
  readonly files: readonly string[];
  /** For a cycle: one short way round it, by files or by folders. */
  readonly loop: readonly string[];
  /** For a cycle: imports whose removal ends it, cheapest first. */
  readonly cut: readonly Edge[];
}

export interface Skipped {
  readonly path: string;
  readonly reason: string;
}

export interface Unresolved {
  readonly from: string;
  readonly line: number;
  readonly specifier: string;
}

/** What `omh uml --json` prints. Paths are relative to the mapped folder, and every list has a stable order. */
export interface CodeMap {
  readonly modules: readonly string[];
  readonly edges: readonly Edge[];
  /** Each group of files that all reach one another. A plain ring is in the order of its imports. */
  readonly cycles: readonly (readonly string[])[];
  readonly findings: readonly Finding[];
  readonly files: Readonly<Record<string, FileFacts>>;
  /** The folders that hold modules. */
  readonly packages: readonly string[];
  readonly packageEdges: readonly PackageEdge[];
  readonly skipped: readonly Skipped[];
  /** Imports that point into the project, at nothing. */
  readonly unresolved: readonly Unresolved[];
  /** The vendored and built folders that were not read. */
  readonly leftOut: readonly string[];
}

/** Rust's `mod` only says where a module lives, and its test modules are not in the product, so neither closes a cycle. */
export const isDependency = ({ kind }: Edge): boolean => kind !== 'mod' && kind !== 'test';

/** Whether the import runs as its file loads, which is when a cycle can leave a name undefined. */
export const runsAtLoad = ({ kind }: Edge): boolean => kind === 'static' || kind === 'reexport' || kind === 'require';

export const linkKey = ({ from, to }: Link): string => `${from}\0${to}`;

/** By code unit, so that the order is the same in every locale. */
export const byText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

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
