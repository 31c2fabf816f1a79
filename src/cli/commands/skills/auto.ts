import { personAtShell } from '../../../runtime/base/consent.ts';
import { isRouterOn } from '../../../runtime/knowledge/skills/switch.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';
import { changeSetting } from '../../settings.ts';

export async function run({ args: [state], flags }: Invocation): Promise<void> {
  if (state !== undefined) await changeSetting('skills.auto', state, personAtShell());
  const auto = isRouterOn();
  report(flags, { auto }, () => (auto ? 'Skills load themselves.' : 'No skill loads itself.'));
}
