import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { Duplex } from 'node:stream';
import { InputError, OmhError } from '../base/errors.ts';
import { guardFeatures } from '../guards/chat-features.ts';
import type { Caller, Tool } from '../hermes/bridge/feature.ts';
import { serveLane } from '../hermes/bridge/serve.ts';
import { OFFLINE_ENV } from '../hermes/offline-env.ts';
import { programCommand, usersHermes } from '../hermes/programs.ts';
import { sessionPluginEnv } from '../hermes/session-plugin.ts';
import type { Inbox } from '../knowledge/inbox/queue.ts';
import type { Reflex } from './format/reflex.ts';
import { bindInputs } from './format/template.ts';
import { perform, type RunRequest } from './perform.ts';
import type { ReflexOutcome, ReflexRun } from './run/outcome.ts';
import { hermesTools } from './run/tools.ts';

/** These would make Hermes send an approval to a chat that is not listening. */
const OF_ANOTHER_SESSION = /^(?:HERMES_(?:SESSION_\w+|GATEWAY_SESSION|EXEC_ASK|INTERACTIVE)|OMH_CHANNEL|TERMINAL_CWD)$/;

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
    occasion: 'alone',
    async run(args, session, context) {
      const caller = { ...(args as { caller: Caller }).caller, attended: false };
      walks.push(perform(queue, reflex, request, hermesTools(context, caller, session)));
      await Promise.allSettled(walks);
      return {};
    },
  };
  const inherited = Object.entries(process.env).filter(([name]) => !OF_ANOTHER_SESSION.test(name));
  const [python, ...args] = programCommand(installation, 'reflex');
  const hermes = spawn(python, args, {
    env: {
      ...Object.fromEntries(inherited),
      HERMES_HOME: home,
      ...OFFLINE_ENV,
      ...sessionPluginEnv(installation),
      OMH_LANE_FD: '3',
    },
    stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
  });
  let errors = '';
  const noteError = (error: unknown): void => {
    errors = `${errors}${error}`.slice(-2000);
  };
  hermes.on('error', noteError).stderr?.on('data', noteError);

  const features = [...guardFeatures(), { tools: [walker] }];
  const options = { features, log: queue.log, channel: `reflex-${process.pid}`, onFault: noteError };
  const ended = new Promise((resolve) => hermes.once('close', resolve));
  await Promise.all([serveLane(hermes.stdio[3] as Duplex, options), ended]);
  if (walks[0]) return (await walks[0]).outcome;
  throw new OmhError(`Hermes did not start: ${errors.trim().split('\n').at(-1)}`, 'Run `omh doctor`.');
}
