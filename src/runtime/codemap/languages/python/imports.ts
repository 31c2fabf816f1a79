import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { firstOf, memoize } from '../../../base/collections.ts';
import { type SourceTree, upwards } from '../../sources/source-tree.ts';
import { type Import, WHOLE_MODULE } from '../language.ts';
import { asList, asTable, asTexts, valueAt } from '../settings-values.ts';
import { loadGrammar } from '../tree-sitter.ts';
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

/** Stands in for `sys.path`, which only a running program knows. */
interface Roots {
  /** Folders that are surely on the path. Only they may hide a module of the standard library. */
  readonly declared: readonly string[];
  /** Those and the likely ones, in the order to search. */
  readonly all: readonly string[];
}

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg'];

/** Gives the folders in which absolute imports are looked up, for the files of a folder. */
function loadRoots(tree: SourceTree): (folder: string) => Roots {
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

/** The public names in `sys.stdlib_module_names`. */
const STANDARD_LIBRARY: ReadonlySet<string> = new Set(
  `abc aifc antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb binascii
  bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys
  compileall concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes curses
  dataclasses datetime dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno
  faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath getopt getpass
  gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp importlib inspect
  io ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap marshal math
  mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path numbers
  opcode operator optparse os ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform plistlib
  poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue
  quopri random re readline reprlib resource rlcompleter runpy sched secrets select selectors shelve shlex
  shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile sre_constants
  sre_parse ssl stat statistics string stringprep struct subprocess sunau symtable sys sysconfig syslog
  tabnanny tarfile telnetlib tempfile termios textwrap this threading time timeit tkinter token tokenize
  tomllib trace traceback tracemalloc tty turtle turtledemo types typing unicodedata unittest urllib uu
  uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile
  zipimport zlib zoneinfo`.split(/\s+/),
);
