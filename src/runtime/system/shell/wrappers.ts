import { basename } from 'node:path';

/** A program that starts the command which follows its own arguments. */
interface Wrapper {
  /** The word that makes it one, such as `run` for `uv`. */
  readonly verb?: RegExp;
  /** The short flags that take a value, as letters. */
  readonly short?: string;
  /** The long flags that take a value. */
  readonly long?: string;
  /** How many words stand between its flags and the command. */
  readonly operands?: number;
  /** The flag whose value is the command, as shell text. */
  readonly inline?: RegExp;
  /** The flag with which it starts nothing. */
  readonly unless?: RegExp;
}

const NPX: Wrapper = { short: 'pw', long: 'package workspace prefix registry cache', inline: /^(?:-c|--call)$/ };
const UV: Wrapper = {
  short: 'pwPCfi',
  long: `python with with-editable with-requirements from extra no-extra group no-group only-group package project
    directory env-file index index-url default-index extra-index-url find-links config-file cache-dir color resolution
    prerelease exclude-newer link-mode python-platform python-preference refresh-package reinstall-package`,
};
const RUN = /^run$/;
const EXEC = /^(?:exec|dlx)$/;

const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    builtin: {},
    bundle: { verb: EXEC, long: 'gemfile' },
    bunx: { short: 'p', long: 'package' },
    command: { unless: /^-p?[vV]$/ },
    'cross-env': {},
    doas: { short: 'uC' },
    env: { short: 'uCP', long: 'unset chdir', inline: /^(?:-S|--split-string)$/ },
    exec: { short: 'a' },
    hatch: { verb: RUN, short: 'e', long: 'env' },
    ionice: { short: 'cn', long: 'class classdata' },
    nice: { short: 'n', long: 'adjustment' },
    nohup: {},
    npm: { ...NPX, verb: /^(?:exec|x)$/ },
    npx: NPX,
    pdm: { verb: RUN, short: 'p', long: 'project venv' },
    pipenv: { verb: RUN },
    pnpm: { verb: EXEC, short: 'CF', long: 'dir filter package' },
    poetry: { verb: RUN, short: 'CP', long: 'directory project' },
    python: { verb: /^-m$/, short: 'WX' },
    setsid: {},
    stdbuf: { short: 'ioe', long: 'input output error' },
    sudo: { short: 'ugCDhpRrTtU', long: 'user group chdir host prompt chroot role type close-from command-timeout' },
    time: { short: 'fo', long: 'format output' },
    timeout: { short: 'ks', long: 'kill-after signal', operands: 1 },
    uv: { ...UV, verb: RUN },
    uvx: UV,
    xargs: { short: 'adEIJLnPs', long: 'arg-file delimiter max-args max-procs max-chars' },
    yarn: { verb: EXEC, short: 'p', long: 'cwd package' },
  }),
);

export const ASSIGNMENT = /^\w+\+?=/;

function takesValue(flag: string, { short = '', long = '' }: Wrapper): boolean {
  if (flag.startsWith('--')) return flag !== '--' && long.split(/\s+/).includes(flag.slice(2));
  // In `-Eu bob` the value is the next word, and in `-ubob` it is not.
  return flag.length > 1 && [...flag.slice(1)].findIndex((letter) => short.includes(letter)) === flag.length - 2;
}

/** Where the command starts that the word at `start` wraps, or that command's text. Null if it wraps none. */
function wrappedAt(words: readonly string[], start: number): number | string | null {
  const wrapper = WRAPPERS.get(basename(words[start] ?? '').replace(/^python[\d.]+$/, 'python'));
  if (!wrapper) return null;
  let { verb } = wrapper;
  for (let at = start + 1; at < words.length; at++) {
    const word = words[at] ?? '';
    if (verb?.test(word)) verb = undefined;
    else if (wrapper.unless?.test(word)) return null;
    else if (!verb && wrapper.inline?.test(word)) return words.slice(at + 1).join(' ');
    else if (word.startsWith('-')) at += Number(takesValue(word, wrapper));
    else return verb ? null : at + (wrapper.operands ?? 0);
  }
  return null;
}

/** The program and its arguments, without the variables and wrappers in front. */
export function unwrap(words: readonly string[]): readonly string[] {
  for (let at = 0; ; ) {
    const next = ASSIGNMENT.test(words[at] ?? '') ? at + 1 : wrappedAt(words, at);
    if (next === null) return words.slice(at);
    if (typeof next === 'string') return ['sh', '-c', next];
    at = next;
  }
}
