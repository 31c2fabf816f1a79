import { EventLog } from '../../../runtime/base/event-log.ts';
import { plainText } from '../../../runtime/base/text/plain-text.ts';
import { cleanRun } from '../../../runtime/engine/cleaning.ts';
import { listRuns, openRun } from '../../../runtime/engine/store.ts';
import type { Cleaned } from '../../../runtime/system/git/clean.ts';
import { findRepository } from '../../../runtime/system/git/repository.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';

/** Cleans the runs of this repository, or outside one, those of all. */
export async function run({ flags }: Invocation<{ dryRun: boolean }>): Promise<void> {
  const log = new EventLog();
  const here = await findRepository(process.cwd());
  const cleaned: Cleaned[] = [];
  for (const { state } of listRuns(log).flatMap(({ id }) => openRun(log, id) ?? [])) {
    if (!here || here.commonDir === state.spec.repository.commonDir)
      cleaned.push(...(await cleanRun(state, Boolean(flags.dryRun))));
  }
  const removed = cleaned.filter(({ reason }) => reason === null).map(({ name }) => name);
  const kept = cleaned.filter(({ reason }) => reason !== null);
  const lines = [
    ...removed.map((name) => `${flags.dryRun ? 'Would remove' : 'Removed'} ${name}`),
    ...kept.map(({ name, reason }) => `Kept ${name}: ${reason}`),
  ];
  report(flags, { removed, kept }, () => plainText(lines.join('\n')) || 'Nothing to clean.');
}
