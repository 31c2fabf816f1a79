import { personAtShell, requirePerson } from '../../../runtime/base/consent.ts';
import { OmhError } from '../../../runtime/base/errors.ts';
import { accept, canAccept, canCancel, cancel, retry } from '../../../runtime/engine/control.ts';
import type { RunState } from '../../../runtime/engine/state/state.ts';
import { untilRest } from '../../../runtime/engine/wait.ts';
import type { Invocation } from '../../command.ts';
import { attend, printRun } from './attend.ts';
import { chooseRun } from './choose-run.ts';

export function acceptRun({
  args: [name],
  flags,
}: Invocation<{ detach: boolean; planOnly: boolean }>): Promise<number> {
  const person = requirePerson('accept a run');
  const fits = (state: RunState): boolean => canAccept(state) && !(flags.planOnly && state.accepted);
  const stored = chooseRun(name, 'waits to be accepted', fits);
  if (flags.planOnly && stored.state.accepted)
    throw new OmhError(`Run ${stored.id} has begun already.`, `See \`omh show ${stored.id}\`.`);
  accept(stored, person);
  return attend(stored, flags);
}

export async function retryNode({ args: [name, node = ''], flags }: Invocation<{ detach: boolean }>): Promise<number> {
  const stored = chooseRun(name);
  await retry(stored, node, personAtShell());
  return attend(stored, flags);
}

export async function cancelRun({ args: [name, node], flags }: Invocation): Promise<void> {
  const stored = chooseRun(name, 'is unfinished', canCancel);
  cancel(stored, node);
  if (node === undefined) await untilRest(stored);
  printRun(stored.state, flags);
}
