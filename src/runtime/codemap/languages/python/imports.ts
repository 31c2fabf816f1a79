import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { firstOf, memoize } from '../../../base/collections.ts';
import type { SourceTree } from '../../sources/source-tree.ts';
import { type Import, WHOLE_MODULE } from '../language.ts';
import { loadGrammar } from '../tree-sitter.ts';
import { loadRoots } from './roots.ts';
import { STANDARD_LIBRARY } from './standard-library.ts';
import { type PythonImport, RESPELLINGS, readImports } from './syntax.ts';

const FORMS = ['/__init__.py', '.py', '/__init__.pyi', '.pyi'];

/** An import leads to the module that it names, and not also to the packages on the way there. */
export async function findImports(tree: SourceTree, paths: readonly string[]): Promise<Import[]> {
  const parse = await loadGrammar('python', RESPELLINGS);
  const files = tree.parse(paths, (text) => parse(text, readImports));
  const rootsOf = loadRoots(tree);
  const moduleAt = memoize((path) => firstOf(FORMS, (form) => tree.find(path + form)));
  const inside = (path: string, member: string | undefined): string | undefined =>
    (member ? moduleAt(`${path}/${member}`) : undefined) ?? moduleAt(path);

  const relative = ({ module, member }: PythonImport, from: string): string | null | undefined => {
    const name = module.replace(/^\.+/, '');
    const path = join(from, '../'.repeat(module.length - name.length), ...name.split('.')).replace(/\/$/, '');
    return inside(path, member) ?? (existsSync(path) || existsSync(`${path}.py`) ? undefined : null);
  };

  const absolute = ({ module, member }: PythonImport, from: string): string | undefined => {
    const parts = module.split('.');
    const { declared, all } = rootsOf(dirname(from));
    const roots = STANDARD_LIBRARY.has(parts[0] ?? '') ? declared : all;
    const other = (found: string | undefined): string | undefined => (found === from ? undefined : found);
    const exact = firstOf(roots, (root) => other(inside(`${root}/${parts.join('/')}`, member)));
    if (exact || parts.length === 1) return exact;
    // A compiled or generated module has no source, so its package stands for it.
    return firstOf(roots, (root) => tree.find(`${root}/${parts.slice(0, -1).join('/')}/__init__.py`));
  };

  return [...files].flatMap(([from, imports]) =>
    imports.flatMap((each) => {
      const { module, member, kind, line } = each;
      const to = module.startsWith('.') ? relative(each, from) : absolute(each, from);
      const names = member && member !== '*' && !to?.endsWith(`/${member}.py`) ? 1 : WHOLE_MODULE;
      return to === undefined ? [] : [{ from, to, specifier: module, kind, line, names }];
    }),
  );
}
