import { requirePerson } from '../../../runtime/base/consent.ts';
import { InputError, OmhError } from '../../../runtime/base/errors.ts';
import { approve, refuse } from '../../../runtime/chat/inbox/decide.ts';
import { isOpen, statusOf } from '../../../runtime/knowledge/inbox/candidate.ts';
import { findProject } from '../../../runtime/knowledge/memory/places.ts';
import { candidateFor, type Permission, proposeReflex, withdrawConsent } from '../../../runtime/reflexes/consent.ts';
import { syncCronJobs } from '../../../runtime/reflexes/cron.ts';
import { describeReflex } from '../../../runtime/reflexes/format/describe.ts';
import type { Invocation } from '../../command.ts';
import { progress, report } from '../../output.ts';
import { canPrompt, confirm } from '../../prompts.ts';
import { reflexesHere, summaryOf } from './here.ts';

/** Shows what the yes covers, and records it in the review queue in place of any earlier one. */
export async function permit(leave: Permission, { args: [name = ''], flags }: Invocation): Promise<void> {
  const person = requirePerson('approve a reflex');
  const { queue, library } = reflexesHere();
  const reflex = library.get(name);
  if (leave === 'practice' && reflex.messages.length === 0) {
    throw new InputError(
      `${reflex.name} starts on no message, so it never meets the agent.`,
      'Try it with `run --dry-run`.',
    );
  }
  progress([`${reflex.name}: ${reflex.description}`, ...describeReflex(reflex)].join('\n'));
  if (canPrompt() && !flags.yes && !(await confirm(leave === 'act' ? 'Approve it?' : 'Let it practise?', false))) {
    throw new OmhError('Nothing was approved.', 'Run the command again when you are ready.');
  }
  const said = queue.log.transaction(() => {
    const { id } = proposeReflex(queue, reflex, leave, { by: 'user', session: null });
    withdrawConsent(queue, reflex, 'A later yes took its place.', id);
    return approve(queue, id, { person, cwd: process.cwd() });
  });
  await syncCronJobs(queue, reflex.name);
  const cron = leave === 'act' && reflex.schedule ? '\nIts cron job fires while `hermes gateway` runs.' : '';
  report(flags, summaryOf(queue, reflex), () => said + cron);
}

export const approveReflex = (invocation: Invocation): Promise<void> => permit('act', invocation);

export const practiseReflex = (invocation: Invocation): Promise<void> => permit('practice', invocation);

export async function revokeReflex({ args: [name = ''], flags }: Invocation): Promise<void> {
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
