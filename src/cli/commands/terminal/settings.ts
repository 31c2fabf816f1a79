import { personAtShell } from '../../../runtime/base/consent.ts';
import { statePath } from '../../../runtime/base/paths.ts';
import { alignColumns } from '../../columns.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';
import { changeSetting, findSetting, SETTINGS, type Setting, valueText } from '../../settings.ts';

export async function run({ args: [name, ...words], flags }: Invocation): Promise<void> {
  if (name && words.length > 0) await changeSetting(name, words.join(' '), personAtShell());
  const settings = name ? [findSetting(name)] : SETTINGS;
  const shown = await Promise.all(settings.map(async (setting) => ({ ...setting, value: await setting.read() })));
  report(flags, Object.fromEntries(shown.map((each) => [each.name, each.value])), () => {
    const rows = shown.map((each) => [each.name, valueText(each.value), each.description]);
    return alignColumns([...rows, ...(name && words.length === 0 ? shown.flatMap(details) : [])]).join('\n');
  });
}

const details = (setting: Setting): string[][] => [
  ['  takes', '', setting.values],
  ['  default', '', valueText(setting.default)],
  ['  needs a person', '', setting.needsPerson],
  ['  stored in', '', statePath(setting.storedIn)],
];
