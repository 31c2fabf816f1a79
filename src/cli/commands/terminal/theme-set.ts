import { personAtShell } from '../../../runtime/base/consent.ts';
import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import { checkTheme } from '../../../themes/choose.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';
import { changeSetting } from '../../settings.ts';

export async function run({ args: [asked = ''], flags }: Invocation<{ dryRun: boolean }>): Promise<void> {
  const name = checkTheme(asked);
  if (!flags.dryRun) await changeSetting('theme', name, personAtShell());
  const said = `The theme ${flags.dryRun ? 'would be' : 'is now'} ${plainLine(name)}.`;
  report(flags, { name, active: !flags.dryRun }, () => said);
}
