import { requirePerson } from '../../../runtime/base/consent.ts';
import { refuse } from '../../../runtime/chat/inbox/decide.ts';
import { isOpen, statusOf } from '../../../runtime/knowledge/inbox/candidate.ts';
import { findProject } from '../../../runtime/knowledge/memory/places.ts';
import { candidateFor, withdrawConsent } from '../../../runtime/reflexes/consent.ts';
import { syncCronJobs } from '../../../runtime/reflexes/cron.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';
import { reflexesHere } from './here.ts';

export async function run({ args: [name = ''], flags }: Invocation): Promise<void> {
  const { queue, library } = reflexesHere();
  const cwd = process.cwd();
  // By name alone, so that it also works once the file is damaged or gone.
  let revoked = withdrawConsent(queue, { name, project: findProject(cwd).home }, 'Revoked.') > 0;
  const waiting = revoked ? undefined : candidateFor(queue, library.get(name), 'act');
  if (waiting && isOpen(statusOf(waiting, queue.now()))) {
    refuse(queue, waiting.id, { person: requirePerson('refuse a candidate'), cwd });
    revoked = true;
  }
  await syncCronJobs(queue);
  report(flags, { name, revoked }, () =>
    revoked ? `${name} will not start by itself.` : `${name} had no yes to take back.`,
  );
}
