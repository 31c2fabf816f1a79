import { personAtShell } from '../../../runtime/base/consent.ts';
import { canResume, resume } from '../../../runtime/engine/control.ts';
import { driverPid } from '../../../runtime/engine/standing.ts';
import type { Invocation } from '../../command.ts';
import { attend } from './attend.ts';
import { chooseRun } from './choose-run.ts';
import { type CapFlags, limitsFrom } from './flags.ts';

export function run({ args: [name], flags }: Invocation<CapFlags & { detach: boolean }>): Promise<number> {
  const limits = limitsFrom(flags);
  const stored = chooseRun(
    name,
    'can be resumed',
    (state) => !state.cancelled && (canResume(state) || driverPid(state) !== null),
  );
  resume(stored, personAtShell(), limits);
  return attend(stored, flags);
}
