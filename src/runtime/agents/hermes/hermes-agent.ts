import * as z from 'zod';
import { OmhError } from '../../base/errors.ts';
import { readHermesConfig } from '../../hermes/config.ts';
import { requireHermes } from '../../hermes/locate.ts';
import { askHermes } from '../../hermes/programs.ts';
import { environmentFor } from '../../system/processes/environment.ts';
import { type Agent, type AgentProcess, probeOwner, type Workplace } from '../agent.ts';
import { termsFor } from '../supervise.ts';
import type { Manner } from './conversation.ts';
import { launchHermes } from './launch.ts';
import { hermesForLanes } from './private-copy.ts';
import { noteUnwatched, requireTrust, trialOf } from './trial/trust.ts';

const FACTS = z.object({
  signedIn: z.boolean(),
  billing: z.enum(['subscription', 'api']).nullable(),
  skills: z.array(z.object({ name: z.string(), description: z.string() })),
});

/** Starts the process beside the trial, if this build has had none yet. Its task waits for both. */
export async function launchTrusted(workplace: Workplace, manner: Manner): Promise<AgentProcess> {
  const hermes = await hermesForLanes();
  // Throws on a broken config, where Hermes would run on its defaults.
  readHermesConfig(hermes.home);
  const trial = trialOf(hermes.installation).then((record) => requireTrust(hermes, record));
  trial.catch(() => {}); // A process that never gets a task has nobody to tell.
  const agent = await launchHermes(hermes, workplace, { ...manner, trial });
  return {
    ...agent,
    async start(task, onEvent) {
      const outcome = await agent.start(task, onEvent);
      if (outcome.status === 'finished') noteUnwatched(hermes.installation, await trial, undefined);
      if (outcome.status !== 'failed' || !outcome.unwatched) return outcome;
      await trial.then(
        (record) => noteUnwatched(hermes.installation, record, outcome.error),
        () => {},
      );
      return { ...outcome, error: `${outcome.error} Run \`omh doctor\`.` };
    },
  };
}

export const hermesAgent: Agent = {
  owner: 'hermes',

  launch: (workplace) => launchTrusted(workplace, { program: 'lane' }),

  probe: () =>
    probeOwner('hermes', async (learn) => {
      learn({ executable: requireHermes() });
      const hermes = await hermesForLanes();
      readHermesConfig(hermes.home);
      const [answer, trial] = await Promise.all([askHermes(hermes, 'describe'), trialOf(hermes.installation)]);
      const facts = FACTS.parse(answer);
      learn({ ...facts, release: trial.release });
      await requireTrust(hermes, trial);
      if (!facts.signedIn) throw new OmhError('Hermes has no provider to call.', 'Run `hermes model` to choose one.');
    }),

  async interactiveCommand(sessionId, workplace) {
    const { installation, home } = await hermesForLanes();
    const { cwd } = workplace;
    const { policy, variables } = termsFor(workplace);
    return {
      argv: [installation.executable, '--resume', sessionId],
      cwd,
      env: environmentFor(policy, { ...variables, HERMES_HOME: home, TERMINAL_CWD: cwd }),
    };
  },
};
