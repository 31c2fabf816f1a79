import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { manifestsIn, scriptsOf } from '../system/project/package-scripts.ts';
import { readProjectFile } from '../system/project/project-file.ts';

export interface DetectedGate {
  readonly gate: string;
  /** What a fresh worktree needs before the gate can run, if anything. */
  readonly setup: string | null;
  /** The file that it was told from. */
  readonly source: string;
}

const NODE_INSTALLS = [
  ['pnpm-lock.yaml', 'pnpm test', 'pnpm install --frozen-lockfile'],
  ['yarn.lock', 'yarn test', 'yarn install --frozen-lockfile'],
  ['bun.lock', 'bun run test', 'bun install --frozen-lockfile'],
  ['bun.lockb', 'bun run test', 'bun install --frozen-lockfile'],
  ['package-lock.json', 'npm test', 'npm ci --include=dev'],
] as const;

/** Poetry would install into the user's active environment, and point that at a worktree which is then deleted. */
const POETRY = 'VIRTUAL_ENV= CONDA_PREFIX= POETRY_VIRTUALENVS_IN_PROJECT=1 poetry';

const has = (root: string, name: string): boolean => existsSync(join(root, name));
const mentions = (root: string, name: string, pattern: RegExp): boolean => pattern.test(readProjectFile(root, name));

function node(root: string): DetectedGate | null {
  const manifest = manifestsIn(root)('.');
  const script = scriptsOf(manifest).get('test');
  if (!script?.trim() || script.includes('no test specified')) return null;
  const [, gate = 'npm test', install = 'npm install --no-package-lock'] =
    NODE_INSTALLS.find(([lock]) => has(root, lock)) ?? [];
  const needsInstall = ['dependencies', 'devDependencies', 'workspaces'].some(
    (key) => Object.keys(manifest[key] ?? {}).length > 0,
  );
  return { gate, setup: needsInstall ? install : null, source: 'package.json' };
}

function python(root: string): DetectedGate | null {
  const holdsTests = (folder: string): boolean =>
    (statSync(join(root, folder), { throwIfNoEntry: false })?.isDirectory() ?? false) &&
    readdirSync(join(root, folder), { recursive: folder !== '.', encoding: 'utf8' }).some((name) =>
      /(?:^|\/)test_[^/]*\.py$|_test\.py$/.test(name),
    );
  const source =
    ['pytest.ini', 'conftest.py'].find((name) => has(root, name)) ??
    ['pyproject.toml', 'setup.cfg', 'tox.ini'].find((name) => mentions(root, name, /\bpytest\b/)) ??
    ['tests', 'test', '.'].find(holdsTests);
  if (!source) return null;
  if (has(root, 'uv.lock')) return { gate: 'uv run pytest', setup: 'uv sync --frozen', source };
  if (has(root, 'poetry.lock')) return { gate: `${POETRY} run pytest`, setup: `${POETRY} install`, source };
  // The worktree comes first on the path, or an editable install would have the user's own checkout tested instead.
  return { gate: `PYTHONPATH=${has(root, 'src') ? 'src:.' : '.'} pytest`, setup: null, source };
}

/** `--no-fail-fast` and `-v` make the runners report every test, which counting needs. */
function compiled(root: string): DetectedGate | null {
  if (has(root, 'Cargo.toml')) {
    const all = mentions(root, 'Cargo.toml', /^\[workspace\]/m) ? ' --workspace' : '';
    return { gate: `cargo test${all} --no-fail-fast`, setup: null, source: 'Cargo.toml' };
  }
  return has(root, 'go.mod') ? { gate: 'go test -v ./...', setup: null, source: 'go.mod' } : null;
}

function make(root: string): DetectedGate | null {
  for (const target of ['test', 'check']) {
    const rule = new RegExp(`^${target} *:(?!=)`, 'm');
    const source = ['Makefile', 'makefile', 'GNUmakefile'].find((name) => mentions(root, name, rule));
    if (source) return { gate: `make ${target}`, setup: null, source };
  }
  return null;
}

/** The project's usual way to run its tests, or null. The command is omh's own text, never the repository's. */
export function detectGate(root: string): DetectedGate | null {
  return node(root) ?? compiled(root) ?? python(root) ?? make(root);
}
