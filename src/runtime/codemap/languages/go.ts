import { dirname, join, resolve } from 'node:path';
import { firstOf, groupBy, memoize } from '../../base/collections.ts';
import { type SourceTree, upwards } from '../sources/source-tree.ts';
import { type Import, type Statement, WHOLE_MODULE } from './language.ts';
import {
  descendants,
  fieldText,
  lineOf,
  loadGrammar,
  type Respelling,
  rejectErrors,
  type SyntaxNode,
} from './tree-sitter.ts';

interface GoFile {
  readonly isProgram: boolean;
  readonly statements: readonly Statement[];
}

/** A module path and the folder that holds its code. */
type Place = readonly [module: string, folder: string];

/** Since Go 1.26, `new` takes a value as well as a type. */
const NEW_OF_A_VALUE: Respelling = [
  /\bnew\((?!\**(?:\[|(?:struct|map|func|chan|interface)\b)[^{\n]*(?:\{\})?\))/g,
  'New(',
];

/** Go imports a package, so an import leads to each file that is compiled into it. */
export async function findImports(tree: SourceTree, paths: readonly string[]): Promise<Import[]> {
  const parse = await loadGrammar('go', [NEW_OF_A_VALUE]);
  const files = tree.parse(paths, (text) => parse(text, readFile));
  const importable = [...files].filter(([path, { isProgram }]) => !isProgram && !path.endsWith('_test.go'));
  const packages = groupBy(
    importable.map(([path]) => path),
    dirname,
  );

  const declaredIn = memoize((folder) =>
    ['go.mod', 'go.work'].flatMap((name) => tree.settings(join(folder, name), (text) => places(text, folder)) ?? []),
  );
  const everywhere = tree.named('go.mod').flatMap((path) => declaredIn(dirname(path)));
  // The longest module path wins, and among equals the nearest.
  const visibleFrom = memoize((folder) =>
    [...[...upwards(folder)].flatMap(declaredIn), ...everywhere].sort(([a], [b]) => b.length - a.length),
  );
  const filesOf = (specifier: string, folder: string): string[] | undefined => {
    if (specifier.startsWith('.')) return packages.get(resolve(folder, specifier));
    return firstOf(visibleFrom(folder), ([module, home]) =>
      `${specifier}/`.startsWith(`${module}/`) ? packages.get(join(home, specifier.slice(module.length))) : undefined,
    );
  };

  return [...files].flatMap(([from, { statements }]) =>
    statements.flatMap((each) => (filesOf(each.specifier, dirname(from)) ?? []).map((to) => ({ ...each, from, to }))),
  );
}

function readFile(root: SyntaxNode): GoFile {
  rejectErrors(root);
  return {
    isProgram: descendants(root, 'package_clause')[0]?.lastNamedChild?.text === 'main',
    statements: descendants(root, 'import_spec').map((node) => ({
      specifier: fieldText(node, 'path').slice(1, -1),
      kind: 'static',
      line: lineOf(node),
      names: WHOLE_MODULE,
    })),
  };
}

/** The module that a `go.mod` declares, and those that it or a `go.work` replaces with a folder. */
function places(text: string, folder: string): Place[] {
  const code = text.replace(/\/\/.*|["`]/g, '');
  const module = /^[ \t]*module[\s(]+(\S+)/m.exec(code)?.[1];
  const replaced = [...code.matchAll(/^[ \t]*(?:replace[ \t]+)?(\S+)(?:[ \t]+v\S+)?[ \t]+=>[ \t]+([./]\S*)/gm)];
  const found = replaced.map(([, name = '', target = '']): Place => [name, resolve(folder, target)]);
  return module ? [[module, folder], ...found] : found;
}
