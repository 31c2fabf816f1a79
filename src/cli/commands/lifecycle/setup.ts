import { describeError } from '../../../runtime/base/errors.ts';
import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import { applyChanges, type Change } from '../../../runtime/hermes/change.ts';
import { readHermesConfig } from '../../../runtime/hermes/config.ts';
import { enterProfile } from '../../../runtime/lifecycle/homes.ts';
import { readSettledOffers, saveSettledOffers } from '../../../runtime/lifecycle/setup-answers.ts';
import { describeChanges, listChanges, requireAgreement } from '../../changes.ts';
import type { Invocation } from '../../command.ts';
import { progress, report } from '../../output.ts';
import { canPrompt } from '../../prompts.ts';
import { STEPS } from './setup-steps.ts';
import { Walk } from './walk.ts';

/** Every step only gathers changes. None is made until all have been shown. */
export async function run({
  flags,
}: Invocation<{ dryRun: boolean; replaceOriginal: boolean; profile: string }>): Promise<void> {
  const { dryRun = false, yes = false, replaceOriginal = false } = flags;
  const home = enterProfile(flags.profile);
  readHermesConfig(home);
  const asks = !yes && !dryRun && canPrompt();
  const walk = new Walk(home, { asks, dryRun, replaceOriginal }, readSettledOffers());
  if (asks) progress('Enter keeps each default. Nothing changes until you have seen the list at the end.');
  let changes: Change[] = [];
  for (const step of STEPS) changes.push(...(await step(walk)));

  const say = (lines: string[]): void =>
    report(flags, { hermesHome: home, dryRun, changes: listChanges(changes), notes: walk.notes }, () =>
      [...lines, ...walk.notes.map(plainLine)].join('\n'),
    );
  if (dryRun)
    return say(changes.length > 0 ? describeChanges('omh setup would:', changes) : ['omh is set up already.']);
  if (asks) progress('');
  if (!yes && changes.length > 0) await requireAgreement(describeChanges('omh will:', changes), true);
  if (changes.length === 0) {
    saveSettledOffers(walk.settled);
    return say(['omh is set up already; nothing changed.']);
  }
  changes = await applyWhatWorks(changes, walk);
  saveSettledOffers(walk.settled);
  say([
    ...(asks ? ['Done.'] : describeChanges('Done:', changes)),
    '`omh doctor` tries it out, and `omh` opens the chat.',
  ]);
}

/** Returns the changes that were made. An optional one that fails becomes a note. */
async function applyWhatWorks(changes: readonly Change[], { notes }: Walk): Promise<Change[]> {
  const made: Change[] = [];
  for (const change of changes) {
    try {
      await applyChanges([change], progress);
      made.push(change);
    } catch (error) {
      if (!change.optional) throw error;
      notes.push(`Not done, and omh works without it: ${change.what}. ${describeError(error)}`);
    }
  }
  return made;
}
