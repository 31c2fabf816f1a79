import { canCancel, cancel } from '../../../runtime/engine/control.ts';
import { untilRest } from '../../../runtime/engine/wait.ts';
import type { Invocation } from '../../command.ts';
import { printRun } from './attend.ts';
import { chooseRun } from './choose-run.ts';

export async function run({ args: [name, node], flags }: Invocation): Promise<void> {
  const stored = chooseRun(name, 'is unfinished', canCancel);
  cancel(stored, node);
  if (node === undefined) await untilRest(stored);
  printRun(stored.state, flags);
}
