import { startRoutedLane } from '../../src/runtime/agents/fallback/routed-lane.ts';
import { agentFor } from '../../src/runtime/agents/owners.ts';
import { EventLog } from '../../src/runtime/base/event-log.ts';
import type { Sandbox } from '../../tests/support/sandbox.ts';
import { type Figure, ms } from '../measure.ts';

const STATUSES = [404, 402, 429];
const LIMIT_MS = 5000;

/** The time from a provider's rejection to the next model's request, on real Hermes. */
export async function* measure(box: Sandbox): AsyncIterable<Figure> {
  const arrivals: number[] = [];
  await box.model(() => {
    const status = STATUSES[arrivals.push(performance.now()) - 1];
    return status ? { status, message: 'Turned down' } : { text: 'Done.' };
  });
  const log = new EventLog();
  box.onDispose(() => log.close());

  const startedAt = performance.now();
  const lane = startRoutedLane(
    {
      agent: agentFor('hermes'),
      workplace: { cwd: box.project, access: 'read' },
      routes: [...STATUSES, 200].map((status) => ({ model: `model-${status}`, provider: null, effort: null })),
      prompt: 'Look around.',
      ledger: { log, run: 'bench', lane: 'fallback', category: 'quick' },
    },
    () => {},
  );
  const outcome = await lane.outcome;
  if (outcome.status !== 'finished' || arrivals.length !== STATUSES.length + 1) {
    throw new Error(`The chain was not walked once: ${JSON.stringify(outcome)}`);
  }

  for (const [index, status] of STATUSES.entries()) {
    const [rejectedAt = 0, nextAt = 0] = arrivals.slice(index);
    yield {
      name: `fallback after a ${status}`,
      measured: ms(nextAt - rejectedAt),
      baseline: `a lane's first request ${ms((arrivals[0] ?? 0) - startedAt)}`,
      target: `< ${ms(LIMIT_MS)}`,
      met: nextAt - rejectedAt < LIMIT_MS,
    };
  }
}
