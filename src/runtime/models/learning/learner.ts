import { withLog } from '../../base/event-log.ts';
import type { Owner } from '../owners.ts';
import type { ResolvedChain } from '../routing/resolve.ts';
import { type Draw, type Policy, pickArm, UNTRIED } from './bandit.ts';
import { type Learned, readLearned, routeName } from './lessons.ts';
import { readLearningSettings } from './settings.ts';

const WHY: Record<Draw['why'], string> = {
  trial: 'it has been tried too little to judge',
  chance: 'it was drawn by chance, to keep its record fresh',
  best: 'it has verified the most lanes per dollar',
};

/** Chooses which model of a chain goes first, for one batch of lanes. */
export class Learner {
  private readonly underway = new Map<string, number>();

  constructor(
    private readonly learned: readonly Learned[],
    private readonly policy: Policy,
  ) {}

  /** The rest of the chain stays behind it in the user's order. A pinned model is a chain of one, so it stays. */
  reorder(owner: Owner, resolved: ResolvedChain): ResolvedChain {
    const { category, routes, reasons } = resolved;
    if (routes.length < 2) return resolved;
    const own = this.learned.filter((each) => each.owner === owner && each.category === category);
    const names = routes.map(routeName);
    const keys = names.map((name) => `${owner} ${category} ${name}`);
    const { index, why } = pickArm(
      names.map((name) => own.find(({ route }) => route === name) ?? UNTRIED),
      keys.map((key) => this.underway.get(key) ?? 0),
      this.policy,
    );
    const key = keys[index] ?? '';
    this.underway.set(key, (this.underway.get(key) ?? 0) + 1);
    return {
      category,
      routes: [...routes.slice(index, index + 1), ...routes.toSpliced(index, 1)],
      reasons: [...reasons, `Learning puts ${names[index]} first: ${WHY[why]}.`],
    };
  }
}

/** Null unless the user has turned learning on. */
export function loadLearner(): Learner | null {
  const { enabled, epsilon } = readLearningSettings();
  if (!enabled) return null;
  return new Learner(withLog(readLearned), { epsilon, random: Math.random });
}
