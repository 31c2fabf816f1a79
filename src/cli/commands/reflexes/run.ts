import { isAgent, requirePerson } from '../../../runtime/base/consent.ts';
import { EXIT, InputError } from '../../../runtime/base/errors.ts';
import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import { requireHarmless, standingOf } from '../../../runtime/reflexes/consent.ts';
import { callsModel, onlyReads } from '../../../runtime/reflexes/format/describe.ts';
import { performAlone } from '../../../runtime/reflexes/perform-alone.ts';
import { describeOutcome } from '../../../runtime/reflexes/run/outcome.ts';
import type { Invocation } from '../../command.ts';
import { reportVerbatim } from '../../output.ts';
import { reflexesHere } from './here.ts';

export async function run({ args: [name = '', ...pairs], flags }: Invocation<{ dryRun: boolean }>): Promise<number> {
  const { queue, library } = reflexesHere();
  const reflex = library.get(name);
  const dry = flags.dryRun ?? false;
  const inputs = Object.fromEntries(pairs.map(splitPair));
  if (standingOf(queue, reflex) !== 'approved')
    requireHarmless(
      reflex,
      dry || (onlyReads(reflex) && !callsModel(reflex)),
      requirePerson(`run ${reflex.name} before it is approved`),
    );
  const start = isAgent() ? 'agent' : 'person';
  const outcome = await performAlone(queue, reflex, { start, inputs, dry });
  reportVerbatim(flags, outcome, () => describeOutcome(outcome));
  if (outcome.cause === null || outcome.cause === 'dry') return EXIT.ok;
  return ['approval', 'unsure', 'wake'].includes(outcome.cause) ? EXIT.waiting : EXIT.failed;
}

function splitPair(pair: string): [string, string] {
  const at = pair.indexOf('=');
  if (at < 1) throw new InputError(`"${plainLine(pair)}" is not an input.`, 'Write it as NAME=VALUE.');
  return [pair.slice(0, at), pair.slice(at + 1)];
}
