import { requirePerson } from '../../../runtime/base/consent.ts';
import { plainText } from '../../../runtime/base/text/plain-text.ts';
import { land } from '../../../runtime/engine/control.ts';
import { runJson } from '../../../runtime/engine/views/run-json.ts';
import { hasUnlandedWork } from '../../../runtime/engine/views/waiting.ts';
import type { Invocation } from '../../command.ts';
import { progress, report } from '../../output.ts';
import { chooseRun } from './choose-run.ts';

export async function run({
  args: [name],
  flags,
}: Invocation<Record<'pr' | 'waitCi' | 'unverified', boolean>>): Promise<void> {
  const person = requirePerson('land a run');
  const stored = chooseRun(name, 'has work to land', hasUnlandedWork);
  const { text, commit } = await land(stored, person, { ...flags, onProgress: progress });
  report(flags, { ...runJson(stored.state), landedCommit: commit }, () => plainText(text));
}
