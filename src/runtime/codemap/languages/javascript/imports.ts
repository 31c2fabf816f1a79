import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { firstOf } from '../../../base/collections.ts';
import type { SourceTree } from '../../sources/source-tree.ts';
import type { Import } from '../language.ts';
import { asTable } from '../settings-values.ts';
import { loadAliases } from './aliases.ts';
import { matchPatterns } from './settings.ts';
import { readStatements } from './syntax.ts';
import { entryPoints, loadWorkspace, splitSpecifier, withSources } from './workspace.ts';

const TYPESCRIPT = ['.ts', '.tsx', '.mts', '.cts'];
const JAVASCRIPT = ['.js', '.jsx', '.mjs', '.cjs'];
const OTHERS = ['.d.ts', '.vue', '.svelte'];
const TYPESCRIPT_FIRST = [...TYPESCRIPT, ...JAVASCRIPT, ...OTHERS];
const JAVASCRIPT_FIRST = [...JAVASCRIPT, ...TYPESCRIPT, ...OTHERS];
/** TypeScript imports a file by the name that it has once compiled. */
const SOURCES_OF: Readonly<Record<string, readonly string[]>> = {
  '.js': ['.ts', '.tsx', '.d.ts', '.jsx'],
  '.jsx': ['.tsx', '.ts'],
  '.mjs': ['.mts', '.d.mts'],
  '.cjs': ['.cts', '.d.cts'],
};
const RELATIVE = /^\.\.?(?:\/|$)/;

export function findImports(tree: SourceTree, paths: readonly string[]): Import[] {
  const locate = createResolver(tree);
  return [...tree.parse(paths, readStatements)].flatMap(([from, statements]) =>
    statements.flatMap((statement) => {
      // Bundlers take options after a question mark.
      const specifier = statement.specifier.replace(/\?.*/s, '');
      const to = locate(specifier, from) ?? (isDangling(specifier, from) ? null : undefined);
      return to === undefined ? [] : [{ ...statement, from, to }];
    }),
  );
}

function createResolver(tree: SourceTree): (specifier: string, from: string) => string | undefined {
  const workspace = loadWorkspace(tree);
  const aliases = loadAliases(tree, workspace);

  const inWorkspace = (specifier: string, folder: string): string[] => {
    const [name, subpath] = splitSpecifier(specifier);
    const member = workspace.find(name, folder);
    return member ? entryPoints(member, subpath) : [];
  };

  function* places(specifier: string, folder: string): Iterable<string> {
    yield* aliases(specifier, folder);
    yield* inWorkspace(specifier, folder);
    const own = workspace.around(folder);
    if (!own) return;
    const targets = matchPatterns(asTable(own.manifest.imports), specifier);
    yield* withSources(own.folder, targets);
    for (const target of targets) yield* inWorkspace(target, folder);
    // These are usually set in a bundler's configuration, which is code, and nearly always mean `src`.
    if (/^(?:[@~]|\$lib)\//.test(specifier)) yield join(own.folder, 'src', specifier.replace(/^[@~$]/, ''));
  }

  return (specifier, from) => {
    const typed = /\.[cm]?tsx?$/.test(from);
    const extensions = typed ? TYPESCRIPT_FIRST : JAVASCRIPT_FIRST;
    const withExtension = (stem: string, endings = extensions): string | undefined =>
      firstOf(endings, (ending) => tree.find(stem + ending));
    const asFile = (path: string): string | undefined => {
      const [, stem = '', ending = ''] = /^(.*)(\.[cm]?jsx?)$/s.exec(path) ?? [];
      return tree.find(path) ?? withExtension(stem, [...(SOURCES_OF[ending] ?? [])]) ?? withExtension(path);
    };
    const asIndex = (path: string): string | undefined => withExtension(join(path, 'index'));
    const asFolder = (path: string): string | undefined => {
      const member = tree.find(join(path, 'package.json')) ? workspace.at(path) : undefined;
      return member ? firstOf(entryPoints(member, '.'), (entry) => asFile(entry) ?? asIndex(entry)) : asIndex(path);
    };

    const folder = dirname(from);
    if (/(?:^|\/)\.{0,2}$/.test(specifier) && RELATIVE.test(specifier)) return asFolder(resolve(folder, specifier));
    const candidates = RELATIVE.test(specifier) ? [resolve(folder, specifier)] : places(specifier, folder);
    return firstOf(candidates, (path) => asFile(path) ?? asFolder(path));
  };
}

/** A style sheet, an ignored file or one outside the mapped folder is not in the map, yet it is there. */
function isDangling(specifier: string, from: string): boolean {
  if (!RELATIVE.test(specifier)) return false;
  const path = resolve(dirname(from), specifier);
  const stem = path.replace(/\.[cm]?jsx?$/, '');
  return !existsSync(path) && ![...TYPESCRIPT_FIRST, '.json', '.node'].some((ending) => existsSync(stem + ending));
}
