import { checkSetting, readSettings, type Settings, writeSettings } from '../../../runtime/base/settings.ts';
import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';

export async function run({ args: [name, value], flags }: Invocation): Promise<void> {
  if (name === 'theme' && value) return (await import('./theme-set.ts')).run({ args: [value], flags });
  if (name) {
    const checked = checkSetting(name, value ?? readSettings()[name as keyof Settings]);
    if (value !== undefined) writeSettings({ [name]: checked });
  }
  const shown = Object.entries(readSettings()).filter(([each]) => !name || each === name);
  report(flags, Object.fromEntries(shown), () =>
    shown.map(([each, setting]) => `${each.padEnd(14)}${plainLine(String(setting)) || '(not chosen)'}`).join('\n'),
  );
}
