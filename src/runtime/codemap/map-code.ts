import { realpathSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { groupBy, memoize, sum } from '../base/collections.ts';
import { errorCode, InputError } from '../base/errors.ts';
import { findCycles } from './analysis/cycles.ts';
import { rankFindings } from './analysis/findings.ts';
import {
  byText,
  type CodeMap,
  type Edge,
  type FileFacts,
  IMPORT_KINDS,
  isDependency,
  type LanguageName,
  liftEdges,
  linkKey,
} from './graph.ts';
import type { Import, Language } from './languages/language.ts';
import { listFiles, type Selection } from './sources/list-files.ts';
import { SourceTree } from './sources/source-tree.ts';

/** A parser is loaded only when there are files for it. */
const LANGUAGES = {
  JavaScript: (): Promise<Language> => import('./languages/javascript/imports.ts'),
  Python: (): Promise<Language> => import('./languages/python/imports.ts'),
  Go: (): Promise<Language> => import('./languages/go.ts'),
  Rust: (): Promise<Language> => import('./languages/rust/imports.ts'),
};

/** The import graph of a folder. It reads files and runs none of them. */
export async function mapCode(folder: string, selection: Selection = {}): Promise<CodeMap> {
  const root = existingFolder(folder);
  const { files: listed, leftOut, unreadable } = await listFiles(root, selection);
  const sources = listed.filter(languageOf);
  const tree = new SourceTree(root, listed);
  const local = memoize((path) => relative(root, path));
  const imports = (await readImports(tree, sources))
    .map((each) => ({ ...each, from: local(each.from), to: each.to && local(each.to) }))
    .sort((a, b) => byText(a.from, b.from) || a.line - b.line);

  const edges = mergeImports(imports);
  // A skipped file is on the map only as the target of others' imports.
  const modules = [...new Set([...[...tree.lines.keys()].map(local), ...edges.map(({ to }) => to)])].sort();
  const files = Object.fromEntries(modules.map((path) => [path, factsOf(path, tree)]));
  const cycles = findCycles(edges.filter(isDependency));
  const skipped = [...tree.skipped].map(([path, reason]) => ({ path: local(path), reason }));
  const unresolved = imports.filter(({ to }) => to === null);
  return {
    modules,
    edges,
    cycles,
    findings: rankFindings({ edges, cycles, files }),
    files,
    packages: [...new Set(modules.map(dirname))].sort(),
    packageEdges: liftEdges(edges, dirname).map(({ from, to, edges }) => ({ from, to, imports: edges.length })),
    skipped: [...skipped, ...unreadable].sort((a, b) => byText(a.path, b.path)),
    unresolved: [
      ...new Map(
        unresolved.map(({ from, line, specifier }) => [`${from}:${line}:${specifier}`, { from, line, specifier }]),
      ).values(),
    ],
    leftOut,
  };
}

function existingFolder(folder: string): string {
  let root: string;
  try {
    root = realpathSync(folder);
  } catch (error) {
    const problem = errorCode(error) === 'ENOENT' ? 'does not exist' : `cannot be read (${errorCode(error)})`;
    throw new InputError(`${folder} ${problem}.`, 'Name the folder that holds the code.');
  }
  if (statSync(root).isDirectory()) return root;
  throw new InputError(`${folder} is not a folder.`, `Name the folder that holds it: ${dirname(folder)}`);
}

async function readImports(tree: SourceTree, sources: readonly string[]): Promise<Import[]> {
  const byParser = groupBy(sources, (path) => languageOf(path)?.replace('TypeScript', 'JavaScript'));
  const found: Import[][] = [];
  for (const [name, load] of Object.entries(LANGUAGES)) {
    const paths = byParser.get(name)?.map((path) => join(tree.root, path));
    if (paths) found.push(await (await load()).findImports(tree, paths));
  }
  return found.flat();
}

function mergeImports(imports: readonly Import[]): Edge[] {
  const resolved = imports.flatMap(({ from, to, kind, line, names }) =>
    to !== null && to !== from && languageOf(to) ? [{ from, to, kind, line, names }] : [],
  );
  const tighter = (a: Edge, b: Edge): Edge => (IMPORT_KINDS.indexOf(b.kind) < IMPORT_KINDS.indexOf(a.kind) ? b : a);
  return [...groupBy(resolved, linkKey).values()]
    .map((same) => ({ ...same.reduce(tighter), names: sum(same, ({ names }) => names) }))
    .sort((a, b) => byText(a.from, b.from) || byText(a.to, b.to));
}

function factsOf(path: string, tree: SourceTree): FileFacts {
  const lines = tree.lines.get(join(tree.root, path)) ?? 0;
  return { language: languageOf(path) ?? 'JavaScript', lines, test: isTest(path) };
}

const FILE_ENDINGS: readonly (readonly [RegExp, LanguageName])[] = [
  [/\.(?:[cm]?ts|tsx)$/, 'TypeScript'],
  [/(?<![.-]min|\.pnp|\.pnp\.loader)\.(?:[cm]?js|jsx|vue|svelte)$/, 'JavaScript'],
  [/\.pyi?$/, 'Python'],
  // The go command does not look in testdata either.
  [/^(?!(?:.*\/)?testdata\/).*\.go$/s, 'Go'],
  [/\.rs$/, 'Rust'],
];
const TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__|__mocks__|e2e|benches)\//;
const TEST_FILE = /[._](?:test|spec)\.\w+$|(?:^|\/)(?:test_[^/]*\.py|conftest\.py|tests\.(?:py|rs))$/;

function languageOf(path: string): LanguageName | undefined {
  return FILE_ENDINGS.find(([pattern]) => pattern.test(path))?.[1];
}

const isTest = (path: string): boolean => TEST_FOLDER.test(path) || TEST_FILE.test(path);
