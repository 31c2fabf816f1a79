import type { Inbox } from '../knowledge/inbox/queue.ts';
import { startInBackground } from '../system/processes/in-background.ts';
import { claim } from './claim.ts';
import { candidateFor, REST_REASON, withdrawConsent } from './consent.ts';
import type { Arguments, Budget, Reflex } from './format/reflex.ts';
import { Journal, type Start, type Trace } from './journal.ts';
import type { Hands } from './walk/hands.ts';
import { bindInputs } from './walk/inputs.ts';
import type { Outcome, Walked } from './walk/outcome.ts';
import { Walk } from './walk/walk.ts';

const ERRORS_BEFORE_REST = 3;
/** Tighter where nobody asked for the walk. */
const CAPS: Partial<Record<Start, Partial<Budget>>> = { skill: { seconds: 10 }, schedule: { seconds: 60, calls: 20 } };

export interface Errand {
  readonly start: Start;
  readonly inputs: Arguments;
  readonly dry: boolean;
}

/** Walks a reflex that has leave to run, keeps its trace, and puts it to rest if it keeps failing. */
export async function perform(queue: Inbox, reflex: Reflex, errand: Errand, hands: Hands): Promise<Walked> {
  const { start, dry } = errand;
  const values = bindInputs(reflex, errand.inputs);
  const journal = new Journal(queue.log, reflex);
  const release = dry ? () => {} : claim(queue.log, journal.stream);
  if (!release) return { outcome: busy(reflex), calls: [], baselines: {} };
  try {
    const capped = Object.entries(reflex.budget).map(([name, limit]) => [
      name,
      Math.min(limit, CAPS[start]?.[name as keyof Budget] ?? limit),
    ]);
    const options = { hands, dry, budget: Object.fromEntries(capped), folder: reflex.folder };
    const walked = await new Walk({ ...options, baselines: journal.baselines() }).through(reflex, values);
    const { cause, spent, steps, reason } = walked.outcome;
    journal.add({ type: 'walked', at: queue.now(), key: reflex.key, start, dry, cause, spent, steps });
    if (dry) return walked;
    // After a failure, the next walk must see the same change again.
    if (cause === null || cause === 'wake') journal.keepBaselines(walked.baselines);
    if (!putToRest(queue, reflex, journal)) return walked;
    const notice = `${REST_REASON} \`omh habits approve ${reflex.name}\` wakes it.`;
    return { ...walked, outcome: { ...walked.outcome, reason: `${reason}\n${notice}` } };
  } finally {
    release();
  }
}

const isError = ({ cause }: Trace): boolean => cause === 'error' || cause === 'budget' || cause === 'approval';

function putToRest(queue: Inbox, reflex: Reflex, journal: Journal): boolean {
  const yes = candidateFor(queue, reflex, 'act')?.decisions.at(-1);
  if (yes?.verdict !== 'approved') return false;
  const sinceYes = journal.traces().filter(({ at, key, dry }) => at >= yes.at && key === reflex.key && !dry);
  if (sinceYes.slice(-ERRORS_BEFORE_REST).filter(isError).length < ERRORS_BEFORE_REST) return false;
  withdrawConsent(queue, reflex, REST_REASON);
  if (reflex.schedule) startInBackground(['habits', 'sync']);
  return true;
}

function busy({ name }: Reflex): Outcome {
  const nothing = { message: '', left: [], values: {}, wouldRun: [], steps: [] };
  const spent = { seconds: 0, steps: 0, calls: 0, questions: 0, llm: 0 };
  return {
    name,
    status: 'handed-back',
    dry: false,
    cause: 'busy',
    reason: 'It is running already.',
    spent,
    ...nothing,
  };
}
