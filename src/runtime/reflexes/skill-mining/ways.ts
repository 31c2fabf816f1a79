import { posix } from 'node:path';
import { groupByEach } from '../../base/collections.ts';
import { subjectWords } from '../match-message.ts';
import type { VerifiedWork } from './verified-work.ts';

const MIN_RUNS = 3;
const NEARLY_ALL = 0.8;
/** Words that goals share without being about the same thing. */
const GENERIC = new Set(
  'add and all but bug can change code create file fix from implement improve into issue make new not pas should support test that then thi update use when with work write'.split(
    ' ',
  ),
);

/** One kind of goal that was reached again and again in the same places, under the same gate. */
export interface Way {
  /** The words that its goals share, as the latest has them in order. */
  readonly subject: readonly string[];
  /** Files, and patterns such as `src/routes/*.ts`. */
  readonly places: readonly string[];
  readonly runs: readonly [VerifiedWork, ...VerifiedWork[]];
}

const wordsOf = ({ goal }: VerifiedWork): string[] => [
  ...new Set(
    goal
      .slice(0, 300)
      .split(/\s+/)
      .flatMap(subjectWords)
      .filter((word) => word.length > 2 && !GENERIC.has(word)),
  ),
];

const patternOf = (file: string): string => posix.join(posix.dirname(file), `*${posix.extname(file)}`);

/** What nearly all of the runs have. */
export function commonTo(runs: readonly VerifiedWork[], featuresOf: (run: VerifiedWork) => string[]): string[] {
  return [...groupByEach(runs, (run) => [...new Set(featuresOf(run))])]
    .filter(([, having]) => having.length >= NEARLY_ALL * runs.length)
    .map(([feature]) => feature);
}

/** The best-evidenced first. No run counts for two ways. */
export function findWays(work: readonly VerifiedWork[]): Way[] {
  const groups = groupByEach(work, (run) => wordsOf(run).map((word) => JSON.stringify([run.project, run.gate, word])));
  const counted = new Set<VerifiedWork>();
  return [...groups.values()]
    .sort((a, b) => b.length - a.length)
    .flatMap((group): Way[] => {
      const runs = group.filter((run) => !counted.has(run));
      const [latest, ...others] = runs;
      // One goal tried three times is one piece of work.
      if (!latest || new Set(runs.map(({ goal }) => goal)).size < MIN_RUNS) return [];
      const always = commonTo(runs, ({ files }) => [...files]);
      const patterns = commonTo(runs, ({ files }) => files.filter((file) => !always.includes(file)).map(patternOf));
      if (always.length + patterns.length === 0) return [];
      for (const run of runs) counted.add(run);
      return [{ subject: commonTo(runs, wordsOf), places: [...patterns, ...always], runs: [latest, ...others] }];
    });
}
