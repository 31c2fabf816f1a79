// Tools whose `test` task starts some runner.
import { manifestsIn, scriptsOf } from '../../system/project/package-scripts.ts';
import { readProjectFile } from '../../system/project/project-file.ts';
import { type DetectedGate, fromHook, hasFile, type TestRunner } from './runner.ts';

const NODE_INSTALLS = [
  ['pnpm-lock.yaml', 'pnpm test', 'pnpm install --frozen-lockfile'],
  ['yarn.lock', 'yarn test', 'yarn install --frozen-lockfile'],
  ['bun.lock', 'bun run test', 'bun install --frozen-lockfile'],
  ['bun.lockb', 'bun run test', 'bun install --frozen-lockfile'],
  ['package-lock.json', 'npm test', 'npm ci --include=dev'],
] as const;

function detectScript(root: string): DetectedGate | null {
  const manifest = manifestsIn(root)('.');
  const script = scriptsOf(manifest).get('test');
  if (!script?.trim() || script.includes('no test specified')) return null;
  const [, gate = 'npm test', install = 'npm install --no-package-lock'] =
    NODE_INSTALLS.find(([lock]) => hasFile(root, lock)) ?? [];
  const needsInstall = ['dependencies', 'devDependencies', 'workspaces'].some(
    (key) => Object.keys(manifest[key] ?? {}).length > 0,
  );
  return { gate, setup: needsInstall ? install : null, source: 'package.json' };
}

function detectMake(root: string): DetectedGate | null {
  for (const target of ['test', 'check']) {
    const rule = new RegExp(`^${target} *:(?!=)`, 'm');
    const source = ['Makefile', 'makefile', 'GNUmakefile'].find((name) => rule.test(readProjectFile(root, name)));
    if (source) return { gate: `make ${target}`, setup: null, source };
  }
  return null;
}

export const packageScript: TestRunner = {
  command: /^(?:npm|pnpm|yarn|bun) (?:\S+ ){0,3}(?:t|test\S*|nextest|check)(?: |$)/,
  results: fromHook('package-script'),
  spell: null,
  shims: null,
  read: null,
  settings: /^(?:package\.json|\.npmrc)$/,
  detect: detectScript,
  programs: ['npm'],
  variables: null,
};

export const make: TestRunner = {
  command: /^make (?:\S+ ){0,3}(?:t|test\S*|nextest|check)(?: |$)/,
  results: null,
  spell: null,
  shims: null,
  read: null,
  settings: /^(?:GNUm|M|m)akefile$/,
  detect: detectMake,
  programs: ['make'],
  variables: null,
};

export const buildTools: TestRunner = {
  command: /^(?:deno|dotnet) (?:\S+ ){0,3}(?:t|test\S*|nextest|check)(?: |$)/,
  results: null,
  spell: null,
  shims: null,
  read: null,
  settings: null,
  detect: null,
  programs: [],
  variables: null,
};
