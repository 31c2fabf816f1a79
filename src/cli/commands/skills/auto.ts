import { InputError } from '../../../runtime/base/errors.ts';
import { isRouterOn, switchRouter } from '../../../runtime/knowledge/skills/switch.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';

export function run({ args: [state], flags }: Invocation): void {
  if (state !== undefined) {
    if (state !== 'on' && state !== 'off') {
      throw new InputError(`"${state}" is neither on nor off.`, 'Use omh skills auto on, or omh skills auto off.');
    }
    switchRouter(state === 'on');
  }
  const auto = isRouterOn();
  report(flags, { auto }, () => (auto ? 'Skills load themselves.' : 'No skill loads itself.'));
}
