import { requirePerson } from '../../../runtime/base/consent.ts';
import { retry } from '../../../runtime/engine/control.ts';
import type { Invocation } from '../../command.ts';
import { attend } from './attend.ts';
import { chooseRun } from './choose-run.ts';

export async function run({ args: [name, node = ''], flags }: Invocation<{ detach: boolean }>): Promise<number> {
  const stored = chooseRun(name);
  if (stored.state.cancelled) requirePerson('take up a cancelled run again');
  await retry(stored, node);
  return attend(stored, flags);
}
