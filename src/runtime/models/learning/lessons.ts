import type { EventLog } from '../../base/event-log.ts';
import type { Owner } from '../owners.ts';
import { type ChainRoute, formatEntry } from '../routing/chain.ts';
import { type Arm, type LaneResult, UNTRIED, withOutcome } from './bandit.ts';

const STREAM = 'route-lessons';

interface Subject {
  readonly owner: Owner;
  readonly category: string;
  /** `model:effort`. */
  readonly route: string;
}

/** How one model did on one lane. */
export interface Lesson extends Subject, LaneResult {}

export interface Learned extends Subject, Arm {}

type Stored =
  | { readonly type: 'lessons/v1'; readonly run: string; readonly lessons: readonly Lesson[] }
  | { readonly type: 'forgotten/v1' };

export function routeName({ model, effort }: ChainRoute): string {
  return formatEntry({ model: model ?? '(default model)', effort });
}

/** Takes the place of what the same run taught before, so a run that is resumed counts once. */
export function saveLessons(log: EventLog, run: string, lessons: readonly Lesson[]): void {
  log.append<Stored>(STREAM, { type: 'lessons/v1', run, lessons });
}

export function forgetLessons(log: EventLog): void {
  log.append<Stored>(STREAM, { type: 'forgotten/v1' });
}

/** The record of each model in each category. */
export function readLearned(log: EventLog): Learned[] {
  const byRun = new Map<string, readonly Lesson[]>();
  for (const { event } of log.read<Stored>(STREAM)) {
    if (event.type === 'lessons/v1') byRun.set(event.run, event.lessons);
    if (event.type === 'forgotten/v1') byRun.clear();
  }
  const learned = new Map<string, Learned>();
  for (const { owner, category, route, ...outcome } of [...byRun.values()].flat()) {
    const key = `${owner} ${category} ${route}`;
    learned.set(key, { owner, category, route, ...withOutcome(learned.get(key) ?? UNTRIED, outcome) });
  }
  return [...learned.values()];
}
