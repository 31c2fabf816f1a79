import { describeError } from '../../../runtime/base/errors.ts';
import { openInbox } from '../../../runtime/knowledge/inbox/queue.ts';
import { standingOf } from '../../../runtime/reflexes/consent.ts';
import { syncCronJobs } from '../../../runtime/reflexes/cron.ts';
import { performAlone } from '../../../runtime/reflexes/perform-alone.ts';
import { briefAgent, describeOutcome } from '../../../runtime/reflexes/run/outcome.ts';
import { startInBackground } from '../../../runtime/system/processes/in-background.ts';
import type { Invocation } from '../../command.ts';
import { progress } from '../../output.ts';
import { reflexesHere } from './here.ts';

/** As the last line, this keeps Hermes's cron from starting the agent or delivering anything. */
const STAY_ASLEEP = '{"wakeAgent": false}';

/** Hermes's cron delivers what this prints or, for a job that wakes the agent, gives it to the agent. */
export async function tick({ args: [name = ''] }: Invocation): Promise<void> {
  process.stdout.write(`${await walk(name)}\n`);
}

async function walk(name: string): Promise<string> {
  const { queue, library } = reflexesHere();
  const reflex = library.reflexes.find((each) => each.name === name);
  if (!reflex?.schedule || standingOf(queue, reflex) !== 'approved') {
    startInBackground(['habits', 'sync']);
    return STAY_ASLEEP;
  }
  const { wake } = reflex.schedule;
  try {
    const outcome = await performAlone(queue, reflex, { start: 'schedule', inputs: {}, dry: false });
    if (outcome.cause === 'busy') return STAY_ASLEEP;
    if (outcome.cause) return wake ? briefAgent(outcome) : describeOutcome(outcome);
    return wake || !outcome.message ? STAY_ASLEEP : outcome.message;
  } catch (error) {
    // A script that fails would start the agent, every time.
    if (!wake) throw error;
    progress(describeError(error));
    return STAY_ASLEEP;
  }
}

export const sync = ({ args: [name] }: Invocation): Promise<void> => syncCronJobs(openInbox(), name);
