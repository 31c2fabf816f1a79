import { requirePerson } from '../../../runtime/base/consent.ts';
import { OmhError } from '../../../runtime/base/errors.ts';
import { accept, canAccept } from '../../../runtime/engine/control.ts';
import type { RunState } from '../../../runtime/engine/state/state.ts';
import type { Invocation } from '../../command.ts';
import { attend } from './attend.ts';
import { chooseRun } from './choose-run.ts';

export function run({ args: [name], flags }: Invocation<{ detach: boolean; planOnly: boolean }>): Promise<number> {
  const person = requirePerson('accept a run');
  const fits = (state: RunState): boolean => canAccept(state) && !(flags.planOnly && state.accepted);
  const stored = chooseRun(name, 'waits to be accepted', fits);
  if (flags.planOnly && stored.state.accepted)
    throw new OmhError(`Run ${stored.id} has begun already.`, `See \`omh show ${stored.id}\`.`);
  accept(stored, person);
  return attend(stored, flags);
}
