import { basename, dirname, join, relative, resolve } from 'node:path';
import { memoize } from '../../../base/collections.ts';
import type { SourceTree } from '../../sources/source-tree.ts';
import type { Import } from '../language.ts';
import type { CargoPackage } from './cargo.ts';
import type { ModuleItem, Scope } from './syntax.ts';

export interface Module {
  /** The file that holds it; absent when that lies outside the map. */
  readonly file?: string;
  readonly scope?: Scope;
  readonly parent?: Module;
  /** It is compiled only for tests. */
  readonly test?: boolean;
  readonly children: Map<string, Module>;
}

export interface ModuleTree {
  readonly modules: readonly Module[];
  /** The module at the top of each file. */
  readonly byFile: ReadonlyMap<string, Module>;
  /** The `mod name;` lines. */
  readonly declarations: readonly Import[];
}

/** Follows `mod` from each crate's root, as the compiler does. */
export function buildModuleTree(
  tree: SourceTree,
  files: ReadonlyMap<string, Scope>,
  packageOf: (folder: string) => CargoPackage | undefined,
): ModuleTree {
  const modules: Module[] = [];
  const byFile = new Map<string, Module>();
  const declarations: Import[] = [];

  /** `folder` is where the files of its submodules are, and `base` is where a `#[path]` starts. */
  const addScope = (module: Module, from: string, folder: string, base: string): void => {
    modules.push(module);
    for (const item of module.scope?.modules ?? []) {
      if (!item.body) {
        addDeclared(item, module, from, folder, base);
        continue;
      }
      const child: Module = {
        file: from,
        scope: item.body,
        parent: module,
        test: module.test || item.test,
        children: new Map(),
      };
      const inner = item.locations[0] ? resolve(base, item.locations[0]) : join(folder, item.name);
      module.children.set(item.name, child);
      addScope(child, from, inner, inner);
    }
  };

  const addDeclared = (item: ModuleItem, parent: Module, from: string, folder: string, base: string): void => {
    const { name, line, locations } = item;
    const located = locations.flatMap((location) => tree.find(resolve(base, location)) ?? []);
    const usual = tree.find(join(folder, `${name}.rs`)) ?? tree.find(join(folder, name, 'mod.rs'));
    const targets = located.length > 0 || !usual ? located : [usual];
    for (const to of targets) {
      declarations.push({ from, to, specifier: name, kind: 'mod', line, names: 1 });
      const child = addFile(to, parent, located.length > 0, parent.test || item.test);
      if (!parent.children.has(name)) parent.children.set(name, child);
    }
  };

  const addFile = (file: string, parent: Module | undefined, ownsFolder: boolean, test = false): Module => {
    const known = byFile.get(file);
    if (known) return known;
    const module: Module = { file, scope: files.get(file), parent, test, children: new Map() };
    byFile.set(file, module);
    const folder = ownsFolder || basename(file) === 'mod.rs' ? dirname(file) : file.slice(0, -'.rs'.length);
    addScope(module, file, folder, dirname(file));
    return module;
  };

  /** A file that no `mod` reaches, because its parent is broken or outside the map, is placed by its path. */
  const missingRoot = memoize((): Module => ({ children: new Map() }));
  const addStray = (file: string): void => {
    const source = dirname(packageOf(dirname(file))?.library ?? join(tree.root, 'lib.rs'));
    const names = relative(source, file.replace(/(?:\/mod)?\.rs$/, '')).split('/');
    if (names[0] === '..') return void addFile(file, undefined, true);
    let parent = byFile.get(join(source, 'lib.rs')) ?? byFile.get(join(source, 'main.rs')) ?? missingRoot(source);
    for (const name of names.slice(0, -1)) {
      const child = parent.children.get(name) ?? { parent, children: new Map() };
      parent.children.set(name, child);
      parent = child;
    }
    const [name = '', module] = [names.at(-1), addFile(file, parent, false)];
    if (!parent.children.has(name)) parent.children.set(name, module);
  };

  const depth = (file: string): number => file.replace(/\/mod\.rs$/, '').split('/').length;
  const paths = [...files.keys()].sort((a, b) => depth(a) - depth(b));
  const isRoot = (file: string): boolean =>
    packageOf(dirname(file))?.isCrateRoot(file) ?? /^(?:lib|main)\.rs$/.test(basename(file));
  for (const file of paths.filter(isRoot)) addFile(file, undefined, true);
  for (const file of paths) if (!byFile.has(file)) addStray(file);
  return { modules, byFile, declarations };
}
