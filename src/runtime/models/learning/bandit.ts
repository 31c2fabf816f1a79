/** Lanes that a model gets before its record counts, so that one unlucky lane does not write it off. */
export const TRIAL_LANES = 3;
/** Stands for a price of nothing, as of a local model, by which one cannot divide. */
const LEAST_USD = 0.0001;

/** What is known of one model in one category. */
export interface Arm {
  readonly lanes: number;
  readonly verified: number;
  /** The lanes whose cost is known, and what they cost together. */
  readonly priced: number;
  readonly usd: number;
}

export interface LaneResult {
  readonly verified: boolean;
  /** Null when unknown. */
  readonly usd: number | null;
}

export interface Draw {
  readonly index: number;
  readonly why: 'trial' | 'chance' | 'best';
}

export const UNTRIED: Arm = { lanes: 0, verified: 0, priced: 0, usd: 0 };

export function withOutcome(arm: Arm, { verified, usd }: LaneResult): Arm {
  return {
    lanes: arm.lanes + 1,
    verified: arm.verified + Number(verified),
    priced: arm.priced + Number(usd !== null),
    usd: arm.usd + (usd ?? 0),
  };
}

export function usdPerLane({ priced, usd }: Arm): number | null {
  return priced > 0 ? usd / priced : null;
}

/** Verified lanes per dollar. An unknown price is not a low one: it counts as the highest that is known. */
function rewardsOf(arms: readonly Arm[]): number[] {
  const dearest = Math.max(LEAST_USD, ...arms.map((arm) => usdPerLane(arm) ?? 0));
  return arms.map((arm) => arm.verified / Math.max(1, arm.lanes) / Math.max(LEAST_USD, usdPerLane(arm) ?? dearest));
}

export interface Policy {
  readonly epsilon: number;
  random(): number;
}

/**
 * ε-greedy. `underway` counts, for each arm, the lanes that were given to it and have no outcome yet, which spreads
 * a batch over the untried arms. A tie goes to the earlier arm.
 */
export function pickArm(arms: readonly Arm[], underway: readonly number[], { epsilon, random }: Policy): Draw {
  const given = arms.map(({ lanes }, index) => lanes + (underway[index] ?? 0));
  const fewest = Math.min(...given);
  if (fewest < TRIAL_LANES) return { index: given.indexOf(fewest), why: 'trial' };
  if (random() < epsilon) return { index: Math.floor(random() * arms.length), why: 'chance' };
  const rewards = rewardsOf(arms);
  return { index: rewards.indexOf(Math.max(...rewards)), why: 'best' };
}
