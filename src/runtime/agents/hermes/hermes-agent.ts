import * as z from 'zod';
import { OmhError } from '../../errors.ts';
import { readHermesConfig } from '../../hermes/config.ts';
import { requireHermes } from '../../hermes/locate.ts';
import { askHermes, usersHermes } from '../../hermes/programs.ts';
import type { Agent } from '../agent.ts';
import { probeOwner } from '../capabilities.ts';
import { agentEnvironment } from '../process/environment.ts';
import { launchHermes } from './launch.ts';

const FACTS = z.object({
  signedIn: z.boolean(),
  billing: z.enum(['subscription', 'api']).nullable(),
  skills: z.array(z.object({ name: z.string(), description: z.string() })),
});

export const hermesAgent: Agent = {
  owner: 'hermes',

  launch: async (workplace) => launchHermes(await usersHermes(), workplace, { program: 'lane' }),

  probe: () =>
    probeOwner('hermes', async (learn) => {
      learn({ executable: requireHermes() });
      const hermes = await usersHermes();
      readHermesConfig(hermes.home);
      const facts = FACTS.parse(await askHermes(hermes, 'describe'));
      learn(facts);
      if (!facts.signedIn) throw new OmhError('Hermes has no provider to call.', 'Run `hermes model` to choose one.');
    }),

  async interactiveCommand(sessionId, workplace) {
    const { installation, home } = await usersHermes();
    const { cwd } = workplace;
    return {
      argv: [installation.executable, '--resume', sessionId],
      cwd,
      env: { ...agentEnvironment(workplace), HERMES_HOME: home, TERMINAL_CWD: cwd },
    };
  },
};
