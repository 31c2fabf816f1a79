import { basename, dirname, join } from 'node:path';
import { type ManifestSource, parseManifest, scriptCall, scriptsOf } from '../system/project/package-scripts.ts';
import { parseShell, simpleCommands } from '../system/shell/syntax.ts';
import { unwrap } from '../system/shell/wrappers.ts';

interface CalledScript {
  readonly folder: string;
  readonly name: string;
  readonly text: string;
}

const MAX_SCRIPTS = 100;

/** The gate's own command and the package scripts that it calls. */
export interface GateReach {
  readonly command: string;
  readonly scripts: readonly CalledScript[];
}

/** Picks out of a file the part that decides which tests run. */
export type Extract = (text: string) => string;

const RUNNER_CONFIG =
  /^(?:(?:vitest|jest|playwright|cypress|ava|karma)\.(?:config|conf|workspace|setup)\.\w+|\.mocharc\.\w+|\.?pytest\.(?:ini|toml)|tox\.ini|noxfile\.py|nextest\.toml|\.rspec|phpunit\.xml)$/;
const INTERPRETER = /^(?:(?:ba|z)?sh|node|tsx|deno|bun|python[\d.]*|ruby|perl|source|\.)$/;
/** A gate may also run the very program that the lane is to change, so only a checker's name counts. */
const CHECKER =
  /^(?!(?:\.\/)?(?:src|lib|app)\/)(?:.*[/._-])?(?:checks?|(?:run)?tests?|verify|validate|gate|lint|spec|smoke|ci)(?:[/._-]|$)/i;

const whole: Extract = (text) => text.replace(/\s+/g, ' ').trim();
const matching =
  (pattern: RegExp): Extract =>
  (text) =>
    whole((text.match(pattern) ?? []).join('\n'));

const PARTS: Readonly<Record<string, Extract>> = {
  'pyproject.toml': matching(/^\[tool\.pytest.*(?:\r?\n(?!\[).*)*/gm),
  'setup.cfg': matching(/^\[tool:pytest\].*(?:\r?\n(?!\[).*)*/gm),
  'conftest.py': matching(/^.*(?:collect_ignore|def pytest_(?!addoption|configure)|\bskip|xfail|exit\().*$/gm),
  'Cargo.toml': matching(/^[ \t]*(?:test|doctest|autotests|harness|default-members) *=.*$/gm),
  '.npmrc': matching(/^[ \t]*(?:script-shell|ignore-scripts|node-options|if-present).*$/gm),
};
const VITE_TEST_BLOCK = matching(/^([ \t]*)test: *\{(?:.*\},?\r?$|[\s\S]*?^\1\})/gm);
const MAKE_CHECKS = matching(
  /^(?:\.IGNORE|(?:SHELL|MAKEFLAGS|\w*TEST\w*) *[:?+]?=|[\w-]*(?:test|check)[\w-]* *:).*(?:\r?\n\t.*)*/gm,
);

function manifestPart(path: string, { scripts }: GateReach): Extract {
  const called = scripts.filter(({ folder }) => folder === dirname(path)).map(({ name }) => name);
  return (text) => {
    const manifest = parseManifest(text);
    const chosen = [...scriptsOf(manifest)].filter(
      ([name, script]) =>
        called.includes(name) || (/^(?:pre|post)?test$/.test(name) && !script.includes('no test specified')),
    );
    const settings = [manifest.jest, manifest.mocha, manifest.ava].filter(Boolean);
    return chosen.length + settings.length > 0 ? JSON.stringify([chosen.sort(), settings]) : '';
  };
}

const programsOf = (text: string): (readonly string[])[] =>
  simpleCommands(parseShell(text)).map(({ words }) => unwrap(words));

function commandsOf({ command, scripts }: GateReach): { folder: string; words: readonly string[] }[] {
  return [{ folder: '.', text: command }, ...scripts].flatMap(({ folder, text }) =>
    programsOf(text).map((words) => ({ folder, words })),
  );
}

/** The repository's own checking scripts that the gate runs, such as `scripts/check.sh`. */
export function gateScripts(reach: GateReach): string[] {
  return commandsOf(reach).flatMap(({ folder, words: [program = '', ...args] }) => {
    const file = INTERPRETER.test(basename(program)) ? args.find((arg) => !arg.startsWith('-')) : program;
    return file && /[./]/.test(file) && CHECKER.test(file) ? [join(folder, file)] : [];
  });
}

/** For each path, how to read the runner's settings out of it, or null if it holds none. */
export function runnerSettings(reach: GateReach): (path: string) => Extract | null {
  const usesMake = commandsOf(reach).some(({ words }) => words[0] === 'make');
  return (path) => {
    const name = basename(path);
    if (name === 'package.json') return manifestPart(path, reach);
    if (RUNNER_CONFIG.test(name)) return whole;
    if (/^vite\.config\.\w+$/.test(name)) return VITE_TEST_BLOCK;
    if (/^(?:GNUm|M|m)akefile$/.test(name)) return usesMake ? MAKE_CHECKS : null;
    return Object.hasOwn(PARTS, name) ? (PARTS[name] ?? null) : null;
  };
}

/** The package scripts that a command runs, directly or through one another, with their `pre` and `post` scripts. */
export function calledScripts(command: string, manifestIn: ManifestSource): CalledScript[] {
  const called = new Map<string, CalledScript>();
  const visit = (script: string, start: string): void => {
    let cwd = start;
    for (const words of programsOf(script)) {
      if (words[0] === 'cd') cwd = join(cwd, words[1] ?? '');
      const call = scriptCall(words);
      if (!call) continue;
      const folder = join(cwd, call.folder, '.');
      const scripts = scriptsOf(manifestIn(folder));
      for (const name of [`pre${call.name}`, call.name, `post${call.name}`]) {
        const [key, text] = [`${folder}\0${name}`, scripts.get(name)];
        if (text === undefined || called.has(key) || called.size >= MAX_SCRIPTS) continue;
        called.set(key, { folder, name, text });
        visit(text, folder);
      }
    }
  };
  visit(command, '.');
  return [...called.values()];
}
