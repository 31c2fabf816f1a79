import { runTrial } from '../../src/runtime/agents/hermes/trial/run.ts';
import { agentFor } from '../../src/runtime/agents/owners.ts';
import { inspectHermes } from '../../src/runtime/hermes/installation.ts';
import type { Owner } from '../../src/runtime/models/owners.ts';
import { OWNERS, useExecutors } from '../../tests/support/executors.ts';
import { TEST_HERMES } from '../../tests/support/pinned-hermes.ts';
import type { Sandbox } from '../../tests/support/sandbox.ts';
import { type Figure, median, ms } from '../measure.ts';

const TRIAL_LIMIT_MS = 8000;
const ROUNDS = 5;
const LIMIT_MS = 1000;
const TASK = { prompt: 'Look around.', route: { model: null, provider: null, effort: null } };

/** How long a lane takes from its task to its first model call, when it was launched ahead and when it was not. */
export async function* measure(box: Sandbox): AsyncIterable<Figure> {
  let calledAt = 0;
  const model = await box.model(() => {
    calledAt = performance.now();
    return { text: 'Done.' };
  });
  box.commit({});
  useExecutors(box, model);

  async function round(owner: Owner): Promise<{ ahead: number; cold: number }> {
    const launchedAt = performance.now();
    const agent = await agentFor(owner).launch({ cwd: box.project, access: 'write' });
    await agent.warm;
    const startedAt = performance.now();
    const outcome = await agent.start(TASK, () => {});
    if (outcome.status !== 'finished') throw new Error(`The ${owner} lane ended as ${JSON.stringify(outcome)}`);
    return { ahead: calledAt - startedAt, cold: calledAt - launchedAt };
  }

  const hermes = await inspectHermes(TEST_HERMES);
  const trials = [];
  for (let count = 0; count < 3; count++) trials.push((await runTrial(hermes)).record.seconds * 1000);
  yield {
    name: 'hermes: the trial of a new build, once',
    measured: ms(median(trials)),
    baseline: `one lane from launch to its first call ${ms((await round('hermes')).cold)}`,
    target: `≤ ${ms(TRIAL_LIMIT_MS)}`,
    met: median(trials) <= TRIAL_LIMIT_MS,
  };

  for (const owner of OWNERS) {
    const rounds = [];
    for (let count = 0; count < ROUNDS; count++) rounds.push(await round(owner));
    const ahead = median(rounds.map((each) => each.ahead));
    yield {
      name: `${owner}: task to first model call`,
      measured: ms(ahead),
      baseline: `from launch ${ms(median(rounds.map(({ cold }) => cold)))}`,
      target: `≤ ${ms(LIMIT_MS)}`,
      met: ahead <= LIMIT_MS,
    };
  }
}
