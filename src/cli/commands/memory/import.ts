import { openInbox } from '../../../runtime/knowledge/inbox/queue.ts';
import { importOriginalMemory } from '../../../runtime/knowledge/memory/capture/original.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';
import { warnOfDamage } from './printing.ts';

export function run({ flags }: Invocation): void {
  const imported = importOriginalMemory(openInbox(), process.cwd());
  warnOfDamage(imported.damaged);
  report(flags, imported, () => `${imported.records.length} imported, ${imported.pending.length} added for review.`);
}
