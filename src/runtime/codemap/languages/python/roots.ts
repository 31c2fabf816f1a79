import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { memoize } from '../../../base/collections.ts';
import { type SourceTree, upwards } from '../../sources/source-tree.ts';
import { asList, asTable, asTexts, valueAt } from '../settings-values.ts';

/** Stands in for `sys.path`, which only a running program knows. */
export interface Roots {
  /** Folders that are surely on the path. Only they may hide a module of the standard library. */
  readonly declared: readonly string[];
  /** Those and the likely ones, in the order to search. */
  readonly all: readonly string[];
}

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg'];

/** Gives the folders in which absolute imports are looked up, for the files of a folder. */
export function loadRoots(tree: SourceTree): (folder: string) => Roots {
  const isPackage = memoize((folder) => existsSync(join(folder, '__init__.py')));
  const projectRoots = memoize((folder): string[] => {
    // Within a package, `setup.py` is a module like any other.
    const marks = isPackage(folder) ? ['pyproject.toml', '.git'] : [...MANIFESTS, '.git'];
    const marked = marks.some((name) => existsSync(join(folder, name)));
    if (!marked && (folder !== tree.root || isPackage(folder))) return [];
    const configured = sourceFolders(tree.settings(join(folder, 'pyproject.toml'), parseToml));
    return ['.', ...configured, 'src'].map((path) => resolve(folder, path));
  });
  const otherProjects = MANIFESTS.flatMap((name) => tree.named(name)).flatMap((path) => projectRoots(dirname(path)));

  return memoize((folder) => {
    const above = [...upwards(folder)];
    const declared = above.flatMap(projectRoots);
    // A folder without `__init__.py` that lies within a package is a namespace package, and not on the path.
    const outermost = above.findLastIndex((each) => isPackage(each) && projectRoots(each).length === 0);
    const plain = above.slice(outermost + 1);
    // A script finds the files beside it first; a module of a package does not find them at all.
    const beside = isPackage(folder) ? [] : [folder];
    return { declared, all: [...new Set([...beside, ...declared, ...plain, ...otherProjects])] };
  });
}

/** Where setuptools, Poetry, Hatch, PDM, maturin and pytest are told that the code is. */
function sourceFolders(pyproject: unknown): string[] {
  const setting = (key: string): unknown => valueAt(pyproject, `tool.${key}`);
  return [
    setting('setuptools.packages.find.where'),
    asTable(setting('setuptools.package-dir'))[''],
    asList(setting('poetry.packages')).map((entry) => asTable(entry).from),
    asTexts(setting('hatch.build.targets.wheel.packages')).map(dirname),
    setting('pdm.build.package-dir'),
    setting('maturin.python-source'),
    setting('pytest.ini_options.pythonpath'),
  ].flatMap(asTexts);
}
