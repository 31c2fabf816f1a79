import { dirname } from 'node:path';
import { firstOf, groupBy } from '../../../base/collections.ts';
import type { SourceTree } from '../../sources/source-tree.ts';
import { type Import, WHOLE_MODULE } from '../language.ts';
import { loadGrammar } from '../tree-sitter.ts';
import { loadPackages } from './cargo.ts';
import { buildModuleTree, type Module } from './module-tree.ts';
import { RESPELLINGS, readFile, type UsedPath } from './syntax.ts';

/** A path, in a `use` or in the code, leads to the file of the last module that it names. */
export async function findImports(tree: SourceTree, paths: readonly string[]): Promise<Import[]> {
  const parse = await loadGrammar('rust', RESPELLINGS);
  const files = tree.parse(paths, (text) => readFile(text, parse));
  const packageOf = loadPackages(tree);
  const { modules, byFile, declarations } = buildModuleTree(tree, files, packageOf);

  const imports = modules.flatMap((module) => {
    const { file: from = '', scope } = module;
    const crates = packageOf(dirname(from))?.crates;
    const locate = createResolver(module, (name) => byFile.get(crates?.get(name) ?? ''));
    const distinct = groupBy(scope?.paths ?? [], ({ segments }) => segments.join('::'));
    return [...distinct].flatMap(([specifier, [path]]) => {
      const to = path && locate(path)?.file;
      const names = path?.binds === '*' ? WHOLE_MODULE : 1;
      return to ? [{ from, to, specifier, kind: module.test ? 'test' : path.kind, line: path.line, names }] : [];
    });
  });
  return [...declarations, ...imports];
}

function createResolver(
  module: Module,
  crateNamed: (name: string) => Module | undefined,
): (path: UsedPath) => Module | undefined {
  let root = module;
  while (root.parent) root = root.parent;
  const bindings = groupBy(module.scope?.paths ?? [], ({ binds }) => binds);

  const start = (name: string, path: UsedPath, seen: readonly UsedPath[]): Module | undefined => {
    if (name === 'crate') return root;
    if (name === 'self') return module;
    if (name === 'super') return module.parent;
    const known = module.children.get(name) ?? crateNamed(name);
    if (known) return known;
    const binding = bindings.get(name)?.find((each) => !seen.includes(each));
    if (binding) return wholly(binding, seen);
    const globs = seen.length === 1 ? (bindings.get('*') ?? []) : [];
    const globbed = firstOf(globs, (glob) =>
      glob === path ? undefined : follow(glob, seen)?.module.children.get(name),
    );
    // In the 2015 edition a `use` starts at the crate's root.
    return globbed ?? (path.binds && !/^(?:std|core|alloc)$/.test(name) ? root.children.get(name) : undefined);
  };

  const follow = (path: UsedPath, seen: readonly UsedPath[]): { module: Module; rest: string[] } | undefined => {
    const global = path.segments[0] === '';
    const [first = '', ...rest] = path.segments.slice(global ? 1 : 0);
    let current = global ? (crateNamed(first) ?? root.children.get(first)) : start(first, path, [...seen, path]);
    while (current) {
      const next: Module | undefined = rest[0] === 'super' ? current.parent : current.children.get(rest[0] ?? '');
      if (!next) return { module: current, rest };
      current = next;
      rest.shift();
    }
    return undefined;
  };

  /** The module that a `use` binds, if what it binds is a module. */
  const wholly = (path: UsedPath, seen: readonly UsedPath[]): Module | undefined => {
    const found = follow(path, seen);
    return found?.rest.length === 0 ? found.module : undefined;
  };

  return (path) => follow(path, [])?.module;
}
