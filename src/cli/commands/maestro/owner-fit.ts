import { realpathSync } from 'node:fs';
import { EXIT, InputError } from '../../../runtime/base/errors.ts';
import { EventLog } from '../../../runtime/base/event-log.ts';
import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import { fitOwners, type OwnerFit } from '../../../runtime/engine/maestro/owner-fit.ts';
import { describeRoute } from '../../../runtime/models/routing/chain.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';

export async function run({ args, flags }: Invocation): Promise<number> {
  const task = args.join(' ').trim();
  if (!task) throw new InputError('The task is empty.', 'Say what is to be done.');
  const fit = await fitOwners(task, realpathSync(process.cwd()), new EventLog());
  const verdict = fit.best ? `${fit.best} suits it best` : 'no owner is ready';
  const head = `A ${fit.tier} task (${fit.category}): ${verdict}.`;
  report(flags, fit, () => [head, ...fit.owners.map(describe)].join('\n\n'));
  return fit.best ? EXIT.ok : EXIT.failed;
}

const signed = (weight: number): string => (weight > 0 ? `+${weight}` : String(weight)).padStart(4);

function describe({ owner, route, problem, reasons }: OwnerFit): string {
  const head = `${owner}: ${route ? plainLine(describeRoute(route)) : 'not ready'}`;
  const lines = problem
    ? [problem.cause, problem.fix].map((text) => `      ${plainLine(text)}`)
    : reasons.map(({ weight, text }) => `${signed(weight)}  ${plainLine(text)}`);
  return [head, ...lines].join('\n');
}
