import { personAtShell } from '../../../runtime/base/consent.ts';
import { steer } from '../../../runtime/engine/control.ts';
import { runJson } from '../../../runtime/engine/views/run-json.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';
import { chooseRun } from './choose-run.ts';

export function run({ args: [name, node = '', ...words], flags }: Invocation<{ interrupt: boolean }>): void {
  const stored = chooseRun(name);
  steer(stored, node, words.join(' '), personAtShell(), flags);
  report(flags, runJson(stored.state), () => `The message is on its way to ${node}.`);
}
