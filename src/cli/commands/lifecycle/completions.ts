import { readFileSync } from 'node:fs';
import { InputError } from '../../../runtime/base/errors.ts';
import { packagePath } from '../../../runtime/base/paths.ts';
import type { Invocation } from '../../command.ts';
import { reportVerbatim } from '../../output.ts';

const SHELLS = ['bash', 'zsh', 'fish'];

/** Each script asks `omh complete`, so one that was saved to a file stays right after an update. */
export function run({ args: [shell = ''], flags }: Invocation): void {
  if (!SHELLS.includes(shell)) {
    throw new InputError(`omh has no completions for "${shell}".`, `Choose one of: ${SHELLS.join(', ')}.`);
  }
  const script = readFileSync(packagePath('data', 'completions', `omh.${shell}`), 'utf8');
  reportVerbatim(flags, { shell, script }, () => script.trimEnd());
}
