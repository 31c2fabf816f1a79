import { forgetCopiedKeys } from '../../../runtime/agents/hermes/private-copy.ts';
import {
  parseSettingName,
  readAgentSettings,
  settingNames,
  writeAgentSetting,
} from '../../../runtime/agents/settings.ts';
import { requirePerson } from '../../../runtime/base/consent.ts';
import { PINNED_HERMES, privateHermesDir } from '../../../runtime/hermes/locate.ts';
import { ensureVenv } from '../../../runtime/hermes/venv.ts';
import { OWNERS, parseOwner } from '../../../runtime/models/owners.ts';
import { alignColumns } from '../../columns.ts';
import type { Invocation } from '../../command.ts';
import { progress, report } from '../../output.ts';

export async function run({ args: [ownerWord, nameWord, ...value], flags }: Invocation): Promise<void> {
  const owner = ownerWord === undefined ? null : parseOwner(ownerWord);
  const name = owner && nameWord !== undefined ? parseSettingName(owner, nameWord) : null;
  if (owner && name && value.length > 0) {
    requirePerson("change an agent's billing, permissions or variables");
    writeAgentSetting(owner, name, value);
    if (name === 'privateCopy') await providePrivateCopy();
  }
  const settings = readAgentSettings();
  const rows = (owner ? [owner] : OWNERS).flatMap((each) => {
    const values: Record<string, unknown> = settings[each];
    return (name ? [name] : settingNames(each)).map((key) => [each, key, String(values[key] ?? '') || '(not chosen)']);
  });
  report(flags, owner ? { [owner]: settings[owner] } : settings, () => alignColumns(rows).join('\n'));
}

async function providePrivateCopy(): Promise<void> {
  if (readAgentSettings().hermes.privateCopy) await ensureVenv(privateHermesDir(), [PINNED_HERMES], progress);
  else forgetCopiedKeys();
}
