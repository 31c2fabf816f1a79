import { formatUsd } from '../../../runtime/base/text/words.ts';
import { TRIAL_LANES, usdPerLane } from '../../../runtime/models/learning/bandit.ts';
import type { Learned } from '../../../runtime/models/learning/lessons.ts';
import type { LearningSettings } from '../../../runtime/models/learning/settings.ts';
import { alignColumns } from '../../columns.ts';

function usdPerVerified(each: Learned): number | null {
  const usd = usdPerLane(each);
  return usd === null || each.verified === 0 ? null : (usd * each.lanes) / each.verified;
}

/** By category, and within one the cheapest verified lane first. */
function ranked(learned: readonly Learned[]): Learned[] {
  const cost = (each: Learned): number => usdPerVerified(each) ?? Number.MAX_VALUE;
  return learned.toSorted(
    (a, b) => a.owner.localeCompare(b.owner) || a.category.localeCompare(b.category) || cost(a) - cost(b),
  );
}

export function learningAsJson({ enabled, epsilon }: LearningSettings, learned: readonly Learned[]): object {
  const routes = ranked(learned).map((each) => {
    const { owner, category, route, lanes, verified } = each;
    return { owner, category, route, lanes, verified, usdPerVerified: usdPerVerified(each) };
  });
  return { enabled, epsilon, routes };
}

export function learningAsText({ enabled, epsilon }: LearningSettings, learned: readonly Learned[]): string {
  const state = enabled
    ? `Learning routes is on; ${Number((epsilon * 100).toFixed(1))}% of lanes draw their model by chance.`
    : 'Learning routes is off. `omh model-chains learn on` turns it on.';
  if (learned.length === 0) return `${state} Nothing is learned yet.`;
  const rows = ranked(learned).map((each) => {
    const { owner, category, route, lanes, verified } = each;
    const usd = usdPerVerified(each);
    const cost = usd === null ? (verified > 0 ? 'unknown' : 'none verified') : formatUsd(usd);
    const name = owner === 'hermes' ? category : `${owner} ${category}`;
    return [name, route, `${verified} of ${lanes}`, cost, lanes < TRIAL_LANES ? 'on trial' : ''];
  });
  return [state, ...alignColumns([['Category', 'Model', 'Verified', 'Per verified lane'], ...rows], [2])].join('\n');
}
