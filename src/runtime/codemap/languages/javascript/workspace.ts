import { dirname, join, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { parse as parseYaml } from 'yaml';
import { firstOf, groupBy, memoize } from '../../../base/collections.ts';
import { type SourceTree, upwards } from '../../sources/source-tree.ts';
import { asTable, asText, asTexts, type Table, valueAt } from '../settings-values.ts';
import { matchPatterns, parseLooseJson } from './settings.ts';

export interface Package {
  readonly folder: string;
  readonly manifest: Table;
}

/** The project's own packages. They are found from their manifests, so nothing needs to be installed or built. */
export interface Workspace {
  at(folder: string): Package | undefined;
  /** The package that a folder belongs to. */
  around(folder: string): Package | undefined;
  /** The package that code in a folder gets by this name. */
  find(name: string, folder: string): Package | undefined;
}

const BUILD_FOLDER = /^(?:\.\/)?(?:dist|lib|build|out|esm|cjs)\/(?:(?:esm?|cjs|types|src)\/)?/;

export function loadWorkspace(tree: SourceTree): Workspace {
  const at = memoize((folder): Package | undefined => {
    const manifest = tree.settings(join(folder, 'package.json'), parseLooseJson);
    return manifest && { folder, manifest };
  });
  const around = memoize((folder) => firstOf(upwards(folder), at));
  const all = tree.named('package.json').flatMap((path) => at(dirname(path)) ?? []);
  const byName = groupBy(all, ({ manifest }) => manifest.name);

  const membersOf = memoize((folder): ((member: Package) => boolean) => {
    const workspaces = at(folder)?.manifest.workspaces;
    const globs = [
      workspaces,
      valueAt(workspaces, 'packages'),
      valueAt(tree.settings(join(folder, 'pnpm-workspace.yaml'), parseYaml), 'packages'),
      tree.settings(join(folder, 'lerna.json'), parseLooseJson)?.packages,
    ].flatMap((list) => asTexts(list).map((glob) => glob.replace(/\/$/, '')));
    const ignore = globs.filter((glob) => /^!./.test(glob)).map((glob) => glob.slice(1));
    const matches = picomatch(
      globs.filter((glob) => /^[^!]/.test(glob)),
      { ignore },
    );
    return (member) => matches(relative(folder, member.folder));
  });

  const find = (name: string, folder: string): Package | undefined => {
    const own = around(folder);
    if (own?.manifest.name === name) return own;
    const lists = ['dependencies', 'devDependencies', 'peerDependencies'];
    const version = firstOf(lists, (list) => asText(asTable(own?.manifest[list])[name])) ?? '';
    const linked = /^(?:file|link|portal):(.+)/.exec(version)?.[1];
    if (own && linked) return at(resolve(own.folder, linked));
    // A fixture may call itself "react", so a name alone is not enough.
    const named = byName.get(name);
    const member = named && firstOf(upwards(folder), (above) => named.find(membersOf(above)));
    return member ?? (/^(?:workspace:|\*$)/.test(version) ? named?.[0] : undefined);
  };
  return { at, around, find };
}

/** `@a/b/c` is the package `@a/b` and its subpath `./c`. */
export function splitSpecifier(specifier: string): [name: string, subpath: string] {
  const name = specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
  return [name, `.${specifier.slice(name.length)}`];
}

/** Where a subpath of a package may be, best first. */
export function entryPoints({ folder, manifest }: Package, subpath: string): string[] {
  const { exports } = manifest;
  const hasSubpaths = Object.keys(asTable(exports)).some((key) => key.startsWith('.'));
  const exported = matchPatterns(hasSubpaths ? asTable(exports) : { '.': exports }, subpath);
  const fields = subpath === '.' ? ['source', 'main', 'module', 'types'].flatMap((key) => asTexts(manifest[key])) : [];
  return [exported, fields, [subpath, join('src', subpath)]].flatMap((paths) => withSources(folder, paths));
}

/** The paths themselves, then the sources that they would be built from. */
export function withSources(folder: string, paths: readonly string[]): string[] {
  const sources = paths
    .filter((path) => BUILD_FOLDER.test(path))
    .map((path) => path.replace(BUILD_FOLDER, '').replace(/(?:\.d)?\.[cm]?[jt]s$/, ''))
    .flatMap((stem) => [join('src', stem), stem]);
  return [...paths, ...sources].map((path) => resolve(folder, path));
}
