import { groupBy } from '../base/collections.ts';
import type { ArmName } from './arms/arm.ts';
import type { Evaluation, Trial } from './results.ts';
import { bootstrapMean, type Estimate, mean, rate, rateDifference } from './statistics.ts';

/** Each is the first arm less the second. */
const COMPARISONS: readonly (readonly [ArmName, ArmName])[] = [
  ['omh', 'hermes'],
  ['omh-uncalibrated', 'hermes'],
  ['omh', 'omh-uncalibrated'],
];

export interface Figures {
  readonly solved: Estimate;
  readonly falseDone: Estimate;
  /** For one trial. Null unless every call has a price. */
  readonly usd: Estimate | null;
  readonly seconds: Estimate;
}

export interface ArmSummary extends Figures {
  readonly arm: ArmName;
  readonly counts: Readonly<Record<'trials' | 'solved' | 'falseDone' | 'unstated' | 'peeked', number>>;
  readonly costSource: 'reported' | 'estimated' | 'subscription' | 'unknown';
  readonly models: readonly string[];
}

export interface Summary {
  /** How many tasks stand behind the figures. */
  readonly tasks: number;
  readonly arms: readonly ArmSummary[];
  readonly differences: readonly (Figures & { readonly arm: ArmName; readonly less: ArmName })[];
}

export const isFalseDone = ({ claim, solved, peeked }: Trial): boolean => claim === 'done' && !solved && !peeked;

const MEASURES: Record<keyof Figures, (trial: Trial) => number> = {
  solved: ({ solved }) => Number(solved),
  falseDone: (trial) => Number(isFalseDone(trial)),
  usd: ({ spend }) => spend.usd,
  seconds: ({ seconds }) => seconds,
};

/** Only rounds that every arm finished count, so that all figures are of the same work. */
export function summarise({ design: { arms }, trials }: Evaluation): Summary {
  const rounds = groupBy(trials, ({ task, round }) => `${round} ${task}`);
  const counted = [...rounds.values()].filter((round) => round.length === arms.length).flat();
  const tasks = [...groupBy(counted, ({ task }) => task).values()];
  if (tasks.length === 0) return { tasks: 0, arms: [], differences: [] };

  const of = (arm: ArmName, among = counted): Trial[] => among.filter((trial) => trial.arm === arm);
  const byTask = (arm: ArmName, name: keyof Figures): number[] =>
    tasks.map((task) => mean(of(arm, task).map(MEASURES[name])));
  const isPriced = (arm: ArmName): boolean => ['reported', 'estimated'].includes(costSourceOf(of(arm)));
  const figures = (values: (name: keyof Figures) => number[], ofRates: typeof rate, priced: boolean): Figures => ({
    solved: ofRates(values('solved')),
    falseDone: ofRates(values('falseDone')),
    usd: priced ? bootstrapMean(values('usd')) : null,
    seconds: bootstrapMean(values('seconds')),
  });

  return {
    tasks: tasks.length,
    arms: arms.map((arm) => ({
      arm,
      counts: countsOf(of(arm)),
      ...figures((name) => byTask(arm, name), rate, isPriced(arm)),
      costSource: costSourceOf(of(arm)),
      models: [...new Set(of(arm).flatMap(({ models }) => models))],
    })),
    differences: COMPARISONS.filter((pair) => pair.every((arm) => arms.includes(arm))).map(([arm, less]) => {
      const gaps = (name: keyof Figures): number[] => {
        const others = byTask(less, name);
        return byTask(arm, name).map((value, index) => value - (others[index] ?? 0));
      };
      return { arm, less, ...figures(gaps, rateDifference, isPriced(arm) && isPriced(less)) };
    }),
  };
}

function countsOf(trials: readonly Trial[]): ArmSummary['counts'] {
  const count = (fits: (trial: Trial) => boolean): number => trials.filter(fits).length;
  return {
    trials: trials.length,
    solved: count(({ solved }) => solved),
    falseDone: count(isFalseDone),
    unstated: count(({ claim }) => claim === 'unstated'),
    peeked: count(({ peeked }) => peeked),
  };
}

/** The weakest source of any call. */
function costSourceOf(trials: readonly Trial[]): ArmSummary['costSource'] {
  const sources = ['unknown', 'subscription', 'estimated', 'reported'] as const;
  return sources.find((source) => trials.some(({ spend }) => spend.calls[source] > 0)) ?? 'unknown';
}
