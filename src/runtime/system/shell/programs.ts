import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { readUserText } from '../../base/files/user-text.ts';
import { manifestsIn, scriptCall, scriptsOf } from '../project/package-scripts.ts';
import { commandsInCode } from './in-code.ts';
import { type Commands, type SimpleCommand, scanShell } from './syntax.ts';
import { unwrap } from './wrappers.ts';

/** One program that shell text starts. */
export interface StartedProgram {
  /** Without the wrappers, variables and folder in front of the program. */
  readonly words: readonly string[];
  readonly command: SimpleCommand;
  readonly cwd: string;
  /** It comes from a script on disk, not from the text itself. */
  readonly inScript: boolean;
  /** Its work is in the programs that follow, as with `bash -c`. */
  readonly opened: boolean;
}

const MAX_DEPTH = 6;
const MAX_SCRIPT_BYTES = 128 * 1024;
const SHELL = /^(?:(?:ba|z|da|k)?sh|source|\.)$/;
const INTERPRETER = /^(?:python[\d.]*|node|tsx|bun|ruby|perl)$/;

/** Follows `cd`, wrappers, `bash -c`, `eval`, interpreters, script files and package scripts. */
export function programsIn(text: string, cwd: string, inScript = false, depth = 0): StartedProgram[] {
  const follow = (commands: Commands, start: string): StartedProgram[] => {
    let here = start;
    return commands.flatMap((command) => {
      if (Array.isArray(command)) return follow(command, here);
      const [path = '', ...args] = unwrap(command.words);
      const words = [basename(path), ...args];
      if (/^(?:cd|pushd|popd)$/.test(path)) here = folderAt(here, args.at(-1) ?? '~') ?? start;
      const inner = depth < MAX_DEPTH ? textsRunBy(path, args, command, here) : [];
      const started = { words, command, cwd: here, inScript, opened: inner.some(({ isShell }) => isShell) };
      return [started, ...inner.flatMap((each) => programsIn(each.text, here, inScript || each.onDisk, depth + 1))];
    });
  };
  return follow(scanShell(text), cwd);
}

/** Null when the name is no folder, or holds a variable. */
export function folderAt(cwd: string, name: string): string | null {
  const path = resolve(cwd, name.replace(/^(?:~|\$HOME|\$\{HOME\})(?=\/|$)/, homedir()));
  try {
    return statSync(path).isDirectory() ? path : null;
  } catch {
    return null;
  }
}

interface Inner {
  readonly text: string;
  readonly onDisk: boolean;
  /** The text is all that the program does, which cannot be said of commands found in other code. */
  readonly isShell: boolean;
}

function textsRunBy(path: string, args: readonly string[], command: SimpleCommand, cwd: string): Inner[] {
  const program = basename(path);
  const asShell = (text: string, onDisk: boolean): Inner[] => (text ? [{ text, onDisk, isShell: true }] : []);
  const asCode = (code: string, onDisk: boolean): Inner[] =>
    commandsInCode(code).map((text) => ({ text, onDisk, isShell: false }));
  if (program === 'eval') return asShell(args.join(' '), false);

  const call = scriptCall([program, ...args]);
  const scripts = call && scriptsOf(manifestsIn(cwd)(call.folder));
  if (call && scripts?.has(call.name)) {
    return ['pre', '', 'post'].flatMap((stage) => asShell(scripts.get(stage + call.name) ?? '', true));
  }
  if (SHELL.test(program) || INTERPRETER.test(program)) {
    const read = SHELL.test(program) ? asShell : asCode;
    const inline = args.findIndex((arg) => (read === asShell ? /^-\w*c\w*$/ : /^-[cep]$/).test(arg));
    if (inline >= 0) return read(args[inline + 1] ?? '', false);
    const file = args.find((arg) => !arg.startsWith('-'));
    if (file) return read(readScript(resolve(cwd, file)), true);
    return read(command.input, false);
  }
  const script = path.includes('/') ? readScript(resolve(cwd, path)) : '';
  return /^#!.*(?:python|node|ruby|perl)/.test(script) ? asCode(script, true) : asShell(script, true);
}

/** Empty for a compiled program, or anything else that is not a script of ordinary size. */
function readScript(path: string): string {
  try {
    return readUserText(path, MAX_SCRIPT_BYTES) ?? '';
  } catch {
    return '';
  }
}
