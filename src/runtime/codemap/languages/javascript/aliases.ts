import { statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { memoize } from '../../../base/collections.ts';
import { type SourceTree, upwards } from '../../sources/source-tree.ts';
import { asList, asTable, asText, asTexts, type Table } from '../settings-values.ts';
import { matchPatterns, parseLooseJson } from './settings.ts';
import { splitSpecifier, type Workspace } from './workspace.ts';

/** What a `tsconfig.json` says about names, with all that it extends. */
interface Config {
  readonly baseUrl?: { readonly value: string; readonly folder: string };
  readonly paths?: { readonly value: Table; readonly folder: string };
}

const CONFIG_DIR = /^\$\{configDir\}\/?/;

/** Gives the paths that a name may stand for in a folder, by the `tsconfig.json` and `jsconfig.json` files above it. */
export function loadAliases(tree: SourceTree, workspace: Workspace): (name: string, folder: string) => string[] {
  const read = memoize((path) => (isFile(path) ? tree.settings(path, parseLooseJson) : undefined));

  const locate = (name: string, folder: string): string | undefined => {
    const [packageName, subpath] = splitSpecifier(name);
    const member = workspace.find(packageName, folder)?.folder;
    const installed = [...upwards(folder)].map((above) => join(above, 'node_modules', name));
    const places = /^[./]/.test(name)
      ? [resolve(folder, name)]
      : [...asTexts(member && join(member, subpath)), ...installed];
    return places.flatMap((place) => [place, `${place}.json`, join(place, 'tsconfig.json')]).find(isFile);
  };

  const configs = new Map<string, Config>();
  const configAt = (path: string | undefined): Config => {
    if (!path || configs.has(path)) return configs.get(path ?? '') ?? {};
    // Set first, so that files which extend each other come to an end.
    configs.set(path, {});
    const folder = dirname(path);
    const { baseUrl, paths } = asTable(read(path)?.compilerOptions);
    const config: Config = Object.assign(
      {},
      ...asTexts(read(path)?.extends).map((name) => configAt(locate(name, folder))),
      typeof baseUrl === 'string' && { baseUrl: { value: baseUrl, folder } },
      paths && { paths: { value: asTable(paths), folder } },
    );
    configs.set(path, config);
    return config;
  };

  /** A file that only lists references, as Vite's does, leaves the aliases to the files beside it. */
  const configsIn = memoize((folder): { home: string; config: Config }[] => {
    const own = ['tsconfig.json', 'jsconfig.json', 'tsconfig.base.json'].map((name) => join(folder, name)).find(read);
    if (!own) return [];
    const referenced = asList(read(own)?.references)
      .map((reference) => locate(resolve(folder, asText(asTable(reference).path) ?? '.'), folder))
      .filter((path) => path && dirname(path) === folder);
    return [own, ...referenced].map((path) => ({ home: folder, config: configAt(path) }));
  });
  const configsAbove = memoize((folder) => [...upwards(folder)].flatMap(configsIn));

  return (name, folder) =>
    configsAbove(folder).flatMap(({ home, config: { baseUrl, paths } }, _, all) => {
      const place = (base: string, path: string): string =>
        CONFIG_DIR.test(path) ? resolve(home, path.replace(CONFIG_DIR, '')) : resolve(base, path);
      const base = baseUrl && place(baseUrl.folder, baseUrl.value);
      const aliased = paths ? matchPatterns(paths.value, name).map((path) => place(base ?? paths.folder, path)) : [];
      // A `baseUrl` further up would take the names of installed packages for folders of its own.
      return base && home === all[0]?.home ? [...aliased, join(base, name)] : aliased;
    });
}

function isFile(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}
