import { personAtShell } from '../../../runtime/base/consent.ts';
import { retry } from '../../../runtime/engine/control.ts';
import type { Invocation } from '../../command.ts';
import { attend } from './attend.ts';
import { chooseRun } from './choose-run.ts';

export async function run({ args: [name, node = ''], flags }: Invocation<{ detach: boolean }>): Promise<number> {
  const stored = chooseRun(name);
  await retry(stored, node, personAtShell());
  return attend(stored, flags);
}
