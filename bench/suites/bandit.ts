// A simulation: the models, their prices and their chances are invented. Only the bandit is the real one.
import { type Arm, pickArm, UNTRIED, withOutcome } from '../../src/runtime/models/learning/bandit.ts';
import { DEFAULT_EPSILON } from '../../src/runtime/models/learning/settings.ts';
import type { Figure } from '../measure.ts';

const SEEDS = 200;
const LANES = 200;
/** Lanes of one plan are routed together, before any of them has an outcome. */
const BATCH = 4;
/** Dollars a lane, from the cheapest model to the strongest. */
const PRICES = [0.05, 0.2, 1];
/** Each model's chance of a verified lane. The kinds are chosen so that each model is the best buy in one. */
const WORK = {
  easy: [0.85, 0.93, 0.97],
  middling: [0.1, 0.8, 0.92],
  hard: [0.01, 0.06, 0.8],
};

type Chooser = (arms: readonly Arm[], underway: readonly number[], random: () => number) => number;

const bandit: Chooser = (arms, underway, random) => pickArm(arms, underway, { epsilon: DEFAULT_EPSILON, random }).index;
const cheapest: Chooser = () => 0;
const strongest: Chooser = () => PRICES.length - 1;

function seeded(seed: number): () => number {
  let state = Math.imul(seed, 0x9e3779b9);
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

function play(choose: Chooser, chances: readonly number[], random: () => number): Arm[] {
  const arms = PRICES.map(() => UNTRIED);
  for (let lane = 0; lane < LANES; lane += BATCH) {
    const batch: number[] = [];
    while (batch.length < BATCH) {
      const underway = arms.map((_, arm) => batch.filter((chosen) => chosen === arm).length);
      batch.push(choose(arms, underway, random));
    }
    for (const arm of batch) {
      const outcome = { verified: random() < (chances[arm] ?? 0), usd: (PRICES[arm] ?? 0) * (0.5 + random()) };
      arms[arm] = withOutcome(arms[arm] ?? UNTRIED, outcome);
    }
  }
  return arms;
}

/** Over all seeds: dollars per verified lane, and that with the share of lanes that were verified. */
function simulate(choose: Chooser, kinds: readonly (readonly number[])[]): { usd: number; text: string } {
  const seeds = Array.from({ length: SEEDS }, (_, seed) => seed + 1);
  const arms = seeds.flatMap((seed) => kinds.flatMap((chances) => play(choose, chances, seeded(seed))));
  const sum = (key: keyof Arm): number => arms.reduce((total, arm) => total + arm[key], 0);
  const usd = sum('usd') / sum('verified');
  return { usd, text: `$${usd.toFixed(3)} (${Math.round((100 * sum('verified')) / sum('lanes'))}%)` };
}

export async function* measure(): AsyncIterable<Figure> {
  const rows = [
    ...Object.entries(WORK).map(([name, chances]) => ({ name, kinds: [chances] })),
    { name: 'all', kinds: Object.values(WORK) },
  ];
  for (const { name, kinds } of rows) {
    const [learned, strong, cheap] = [simulate(bandit, kinds), simulate(strongest, kinds), simulate(cheapest, kinds)];
    yield {
      name: `simulation: $ per verified lane, ${name}`,
      measured: `bandit ${learned.text}`,
      baseline: `strongest ${strong.text}, cheapest ${cheap.text}`,
      target: '< the worse of the two',
      met: learned.usd < Math.max(strong.usd, cheap.usd),
    };
  }
}
