import type { Cost, Usage } from '../../base/usage.ts';

export const ON_SUBSCRIPTION: Cost = { usd: null, source: 'subscription' };

/** The tokens in a running total that have not been `counted` yet. */
export function uncounted(total: Usage, counted: Usage): Usage {
  const beyond = (kind: keyof Usage): number => Math.max(0, total[kind] - counted[kind]);
  return { input: beyond('input'), cached: beyond('cached'), output: beyond('output') };
}
