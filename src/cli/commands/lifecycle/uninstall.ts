import { requirePerson } from '../../../runtime/base/consent.ts';
import { describeError } from '../../../runtime/base/errors.ts';
import { statePath } from '../../../runtime/base/paths.ts';
import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import { applyChanges } from '../../../runtime/hermes/change.ts';
import { disconnection, eraseFootprint, type Kept } from '../../../runtime/lifecycle/disconnect.ts';
import { knownHomes } from '../../../runtime/lifecycle/homes.ts';
import {
  cleanRepositories,
  type MemoryFolder,
  removableState,
  removeState,
  requireNoRunGoing,
  runsIfReadable,
  storedMemory,
  storedRuns,
  usersOwnFiles,
} from '../../../runtime/lifecycle/own-state.ts';
import { findInstallation, removalAdvice } from '../../../runtime/lifecycle/update/installation.ts';
import { describeChanges, listChanges, requireAgreement, section } from '../../changes.ts';
import type { Invocation } from '../../command.ts';
import { progress, report } from '../../output.ts';

export async function run({ flags }: Invocation<{ all: boolean; purge: boolean; dryRun: boolean }>): Promise<void> {
  const { dryRun = false } = flags;
  const all = Boolean(flags.all || flags.purge);
  if (!dryRun) requirePerson('uninstall omh');
  const homes = knownHomes();
  const removal = disconnection(homes);
  // Without --all the runs are only listed, so a damaged store keeps nobody from leaving.
  const runs = all
    ? storedRuns()
    : runsIfReadable((error) => progress(`Runs cannot be listed: ${describeError(error)}`));
  if (all && !dryRun) requireNoRunGoing(runs);
  const memory = storedMemory();
  let unmerged = await cleanRepositories(runs, true);
  const kept = [...removal.kept, ...(all ? usersOwnFiles() : [])];
  const state = {
    path: statePath(),
    what: "delete omh's state (memory, run records, settings, downloads) and its branches that hold no work",
  };
  const changes = listChanges([...removal.changes, ...(all && removableState().length > 0 ? [state] : [])]);

  const describe = (heading: string, fate: string): string[] => [
    ...(changes.length > 0 ? describeChanges(heading, changes) : ['omh has added nothing to Hermes.']),
    ...section(all ? `Memory that ${fate} deleted:` : 'Memory is kept:', memory.map(describeMemory)),
    ...section('Unmerged work is kept:', unmerged.map(describeKept)),
    ...section('Also kept:', kept.map(describeKept)),
  ];
  const say = (lines: string[]): void =>
    report(flags, { all, dryRun, changes, memory, unmerged, kept }, () => lines.join('\n'));
  if (dryRun) return say(describe('omh uninstall would:', 'would be'));
  const asks = !flags.yes && changes.length > 0;
  if (asks) await requireAgreement(describe('omh will:', 'will be'), !all);

  await applyChanges(removal.changes);
  for (const home of homes) eraseFootprint(home);
  if (all) {
    unmerged = await cleanRepositories(runs, false);
    removeState();
  }
  const rest = all ? [] : [`omh's state stays in ${plainLine(statePath())}; \`omh uninstall --all\` removes it.`];
  const program = plainLine(`To remove the program too, ${removalAdvice(findInstallation())}.`);
  say([...(asks ? ['Done.'] : describe('Done:', 'was')), ...rest, program]);
}

const describeKept = ({ name, reason }: Kept): string => `${name}: ${reason}`;
const describeMemory = ({ path, records }: MemoryFolder): string =>
  `${records} record${records === 1 ? '' : 's'}: ${path}`;
