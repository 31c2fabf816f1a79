import { requirePerson } from '../../../runtime/base/consent.ts';
import { plainText } from '../../../runtime/base/text/plain-text.ts';
import { land } from '../../../runtime/engine/control.ts';
import { runJson } from '../../../runtime/engine/views/run-json.ts';
import { hasUnlandedWork, lacksOnlyProof } from '../../../runtime/engine/views/waiting.ts';
import { describeProof } from '../../../runtime/evidence/proof/proof.ts';
import type { Invocation } from '../../command.ts';
import { progress, report } from '../../output.ts';
import { canPrompt, confirm } from '../../prompts.ts';
import { chooseRun } from './choose-run.ts';

export async function run({
  args: [name],
  flags,
}: Invocation<Record<'pr' | 'waitCi' | 'unverified', boolean>>): Promise<void> {
  const person = requirePerson('land a run');
  const stored = chooseRun(name, 'has work to land', hasUnlandedWork);
  const proof = lacksOnlyProof(stored.state) && canPrompt() && !flags.yes && stored.state.integration?.proof;
  const unverified =
    flags.unverified || (proof ? await confirm(`${plainText(describeProof(proof))}\nLand it anyway?`, false) : false);
  const { text, commit } = await land(stored, person, { ...flags, unverified, onProgress: progress });
  report(flags, { ...runJson(stored.state), landedCommit: commit }, () => plainText(text));
}
