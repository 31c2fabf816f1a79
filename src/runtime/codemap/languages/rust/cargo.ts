import { basename, join, relative, resolve } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { firstOf, memoize } from '../../../base/collections.ts';
import { type SourceTree, upwards } from '../../sources/source-tree.ts';
import { asList, asTable, asText, asTexts, type Table, valueAt } from '../settings-values.ts';

export interface CargoPackage {
  readonly folder: string;
  /** The root file of its library, whether or not there is one. */
  readonly library: string;
  /** The root files of the project's libraries, by the names that its code knows them by. */
  readonly crates: ReadonlyMap<string, string>;
  isCrateRoot(path: string): boolean;
}

const DEPENDENCY_LISTS = ['dependencies', 'dev-dependencies', 'build-dependencies'];
const USUAL_ROOT = /^(?:build\.rs|src\/main\.rs|(?:src\/bin|tests|examples|benches)\/(?:[^/]+\.rs|[^/]+\/main\.rs))$/;

/** Gives the Cargo package that a folder belongs to. */
export function loadPackages(tree: SourceTree): (folder: string) => CargoPackage | undefined {
  const manifestIn = memoize((folder): Table | undefined => tree.settings(join(folder, 'Cargo.toml'), parseToml));
  const setting = (folder: string, key: string): unknown => valueAt(manifestIn(folder), key);
  const libraryOf = (folder: string): string => resolve(folder, asText(setting(folder, 'lib.path')) ?? 'src/lib.rs');
  const crateName = (folder: string, fallback: string): string =>
    (asText(setting(folder, 'lib.name')) ?? fallback).replaceAll('-', '_');

  /** A dependency is the project's own when it, the workspace's entry for it or a patch gives a folder. */
  const localCrate = (folder: string, name: string, entry: unknown): [string, string][] => {
    const shared = [...upwards(folder)].flatMap((home) => [
      ...(asTable(entry).workspace ? [{ home, entry: asTable(setting(home, 'workspace.dependencies'))[name] }] : []),
      { home, entry: asTable(setting(home, 'patch.crates-io'))[name] },
    ]);
    const found = [{ home: folder, entry }, ...shared].find((each) => asText(asTable(each.entry).path));
    if (!found) return [];
    const { path, package: renamed } = asTable(found.entry);
    const target = resolve(found.home, String(path));
    return [[renamed ? name.replaceAll('-', '_') : crateName(target, name), libraryOf(target)]];
  };

  const packageIn = memoize((folder): CargoPackage | undefined => {
    const manifest = manifestIn(folder);
    if (!manifest?.package) return undefined;
    const library = libraryOf(folder);
    const dependencies = [manifest, ...Object.values(asTable(manifest.target))]
      .flatMap((table) => DEPENDENCY_LISTS.flatMap((list) => Object.entries(asTable(asTable(table)[list]))))
      .flatMap(([name, entry]) => localCrate(folder, name, entry));
    const declared = ['bin', 'test', 'example', 'bench']
      .flatMap((kind) => asList(manifest[kind]).flatMap((target) => asTexts(asTable(target).path)))
      .map((path) => resolve(folder, path));
    const name = crateName(folder, asText(setting(folder, 'package.name')) ?? basename(folder));
    return {
      folder,
      library,
      crates: new Map([[name, library], ...dependencies]),
      isCrateRoot: (path) => path === library || declared.includes(path) || USUAL_ROOT.test(relative(folder, path)),
    };
  });

  return memoize((folder) => firstOf(upwards(folder), packageIn));
}
