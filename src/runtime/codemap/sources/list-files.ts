import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import picomatch from 'picomatch';
import { memoize } from '../../base/collections.ts';
import { git, splitFields } from '../../system/git/git.ts';
import type { Skipped } from '../graph.ts';

export interface Selection {
  /** Globs of files and folders to leave out. */
  readonly exclude?: readonly string[];
  /** Globs of folders to read although they look vendored or built. */
  readonly include?: readonly string[];
}

export interface Listing {
  readonly files: readonly string[];
  readonly leftOut: readonly string[];
  readonly unreadable: readonly Skipped[];
}

const INSTALLED = /^(?:node_modules|bower_components|_vendor|site-packages|\.(?:yarn|venv|tox|next|nuxt|svelte-kit))$/;
/** Not under `src`, where such a folder is compiled with the rest and may well be about vendors. */
const VENDORED = /^(?!(?:.*\/)?src\/).*\/(?:vendor(?:ed)?|third[_-]?party)$/s;
const BOOKKEEPING = /^(?:\.git|\.hg|\.svn|__pycache__)$/;
/** Built only when they lie beside a manifest; deeper down they are ordinary names. */
const BUILT = /^(?:dist|target)$/;
const BUILT_UNLESS_TRACKED = /^(?:build|out|coverage)$/;
const MANIFESTS = ['package.json', 'Cargo.toml', 'pyproject.toml', 'setup.py'];

/** The project's own files, relative to `root`: what git sees, or outside git what no `.gitignore` names. */
export async function listFiles(root: string, { exclude = [], include = [] }: Selection): Promise<Listing> {
  const known = await knownToGit(root);
  const [excluded, included] = [matcher(exclude), matcher(include)];
  const leftOut: string[] = [];
  const unreadable: Skipped[] = [];

  const isForeign = (folder: string): boolean => {
    const name = basename(folder);
    if (INSTALLED.test(name) || VENDORED.test(`${basename(root)}/${folder}`)) return true;
    if (existsSync(join(root, folder, 'pyvenv.cfg'))) return true;
    const built = BUILT.test(name) || (known.length === 0 && BUILT_UNLESS_TRACKED.test(name));
    return built && MANIFESTS.some((manifest) => existsSync(join(root, dirname(folder), manifest)));
  };
  const isRead: (folder: string) => boolean = memoize((folder) => {
    if (folder === '.') return true;
    if (!isRead(dirname(folder)) || BOOKKEEPING.test(basename(folder)) || excluded(folder)) return false;
    if (included(folder) || !isForeign(folder)) return true;
    leftOut.push(folder);
    return false;
  });

  const found = known.length > 0 ? known : [...walk(root, '', [], isRead, unreadable)];
  const files = found.filter((file) => isRead(dirname(file)) && !excluded(file)).sort();
  return { files, leftOut: leftOut.sort(), unreadable };
}

/** As in `.gitignore`, a glob without a slash matches at any depth. */
function matcher(globs: readonly string[]): (path: string) => boolean {
  const trimmed = globs.map((glob) => glob.trim().replace(/\/$/, '')).filter(Boolean);
  const anchored = trimmed.map((glob) => (glob.includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`));
  return anchored.length > 0 ? picomatch(anchored, { dot: true }) : () => false;
}

/** Empty outside a repository, without git, and in a folder that git ignores as a whole. */
async function knownToGit(root: string): Promise<string[]> {
  const listed = await git(root, ['ls-files', '-z', '--cached', '--others', '--exclude-standard']).catch(() => '');
  return [...new Set(splitFields(listed))].filter((path) => !path.endsWith('/'));
}

interface IgnoreFile {
  readonly prefix: string;
  readonly rules: Ignore;
}

/** Links to folders are listed and not entered, so a loop of links cannot trap the walk. */
function* walk(
  root: string,
  prefix: string,
  inherited: readonly IgnoreFile[],
  isRead: (folder: string) => boolean,
  unreadable: Skipped[],
): Iterable<string> {
  try {
    const entries = readdirSync(join(root, prefix), { withFileTypes: true });
    const ignoreFiles = [...inherited];
    if (entries.some((entry) => entry.name === '.gitignore' && entry.isFile())) {
      const rules = ignore({ ignorecase: false, allowRelativePaths: true });
      ignoreFiles.unshift({ prefix, rules: rules.add(readFileSync(join(root, prefix, '.gitignore'), 'utf8')) });
    }
    for (const entry of entries) {
      const path = prefix + entry.name;
      if (isIgnored(entry.isDirectory() ? `${path}/` : path, ignoreFiles)) continue;
      if (!entry.isDirectory()) yield path;
      else if (isRead(path)) yield* walk(root, `${path}/`, ignoreFiles, isRead, unreadable);
    }
  } catch {
    unreadable.push({ path: prefix || '.', reason: 'the folder cannot be read' });
  }
}

/** The nearest file with an opinion decides. */
function isIgnored(path: string, ignoreFiles: readonly IgnoreFile[]): boolean {
  for (const { prefix, rules } of ignoreFiles) {
    const { ignored, unignored } = rules.test(path.slice(prefix.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}
