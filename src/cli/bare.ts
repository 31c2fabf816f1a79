import { resolve } from 'node:path';
import { InputError } from '../runtime/base/errors.ts';

/** The original takes these of Hermes's flags without the `--`. */
const HERMES_FLAG = /^(?:-[crp]|--(?:continue|resume|profile)(?:=.*)?)$/;
const HOME_FLAGS: Readonly<Record<string, string>> = { '--omh-home': 'OMH_HOME', '--hermes-home': 'HERMES_HOME' };

/** Moves leading `--omh-home` and `--hermes-home` into the environment, and returns the other words. */
export function applyHomeFlags(argv: readonly string[]): string[] {
  const [word = '', ...rest] = argv;
  const [flag = '', inline] = word.split(/=(.*)/s);
  if (!Object.hasOwn(HOME_FLAGS, flag)) return [...argv];
  const value = inline ?? rest.shift();
  if (!value) throw new InputError(`${flag} needs a folder.`, `Write ${flag} PATH.`);
  process.env[HOME_FLAGS[flag] ?? ''] = resolve(value);
  return applyHomeFlags(rest);
}

/** Hermes's arguments, when the words name no omh command. */
export function parseBare(argv: readonly string[]): { args: string[]; yes: boolean } | null {
  const yes = argv[0] === '--yes' || argv[0] === '-y';
  const words = argv.slice(yes ? 1 : 0);
  if (words.length > 0 && words[0] !== '--' && !HERMES_FLAG.test(words[0] ?? '')) return null;
  const divider = words.indexOf('--');
  return { args: divider < 0 ? words : words.toSpliced(divider, 1), yes };
}
