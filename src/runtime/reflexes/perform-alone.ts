import { existsSync } from 'node:fs';
import { InputError, OmhError } from '../base/errors.ts';
import { guardFeatures } from '../guards/chat-features.ts';
import type { Caller, Tool } from '../hermes/bridge/feature.ts';
import { serveLane } from '../hermes/bridge/serve.ts';
import { OFFLINE_ENV } from '../hermes/installation.ts';
import { programCommand, usersHermes } from '../hermes/programs.ts';
import { sessionPluginEnv } from '../hermes/session-plugin.ts';
import type { Inbox } from '../knowledge/inbox/queue.ts';
import { startPiped } from '../system/processes/executor.ts';
import type { Reflex } from './format/reflex.ts';
import { bindInputs } from './format/template.ts';
import { perform, type RunRequest } from './perform.ts';
import type { ReflexOutcome, ReflexRun } from './run/outcome.ts';
import { hermesTools } from './run/tools.ts';

/** Runs a reflex outside any chat, in a Hermes that has tools, hooks and omh's guards, and no agent. */
export async function performAlone(queue: Inbox, reflex: Reflex, request: RunRequest): Promise<ReflexOutcome> {
  bindInputs(reflex, request.inputs);
  const cwd = reflex.folder ?? process.cwd();
  if (!existsSync(cwd)) throw new InputError(`${reflex.path}: folder: ${cwd} does not exist.`, 'Correct that field.');
  process.chdir(cwd); // The guards look for the project there.
  const { installation, home } = await usersHermes();

  const walks: Promise<ReflexRun>[] = [];
  const walker: Tool = {
    name: 'omh_reflex_alone',
    description: 'Walk the reflex that this Hermes was started for.',
    parameters: {},
    calledOn: 'start',
    async run(args, session, context) {
      const caller = { ...(args as { caller: Caller }).caller, attended: false };
      walks.push(perform(queue, reflex, request, hermesTools(context, caller, session)));
      await Promise.allSettled(walks);
      return {};
    },
  };
  const hermes = await startPiped({
    argv: programCommand(installation, 'reflex'),
    cwd: process.cwd(),
    policy: { purpose: 'reflex', writable: [cwd] },
    variables: { HERMES_HOME: home, ...OFFLINE_ENV, ...sessionPluginEnv(installation), OMH_LANE_FD: '3' },
  });
  hermes.stdin.end(); // Hermes takes no input for a no.
  hermes.stdout.resume();
  let fault: unknown;
  const noteError = (error: unknown): void => {
    fault = error;
  };

  const features = [...guardFeatures(), { tools: [walker] }];
  const options = { features, log: queue.log, channel: `reflex-${process.pid}`, onFault: noteError };
  const [how] = await Promise.all([hermes.ended, serveLane(hermes.side, options)]);
  await hermes.end('now');
  if (walks[0]) return (await walks[0]).outcome;
  throw new OmhError(`Hermes did not start: ${fault ?? `it ${how}`}`, 'Run `omh doctor`.');
}
