import { groupBy, sum } from '../../base/collections.ts';
import type { Edge, Link } from '../graph.ts';
import { outgoing, search } from './cycles.ts';

const SIFTING_ROUNDS = 8;
/** How many nodes the searches may visit for each link. It keeps the time in step with the size of the graph. */
const VISITS_PER_LINK = 60;

/** The work of removing an import. A type is cheaper to move than code. */
export const costOf = ({ kind, names }: Edge): number => (kind === 'type' ? names / 2 : names);

/**
 * Links whose removal leaves these, which all lie in one cycle, without any; cheapest first. The cheapest such set is
 * NP-hard to find, so this is the better of two good guesses, and exact for a plain ring.
 */
export function cheapestCut<Each extends Link>(links: readonly Each[], priceOf: (link: Each) => number): Each[] {
  const dearestFirst = links.toSorted((a, b) => priceOf(b) - priceOf(a));
  if (outgoing(links).size === links.length) return dearestFirst.slice(-1);
  const place = arrange(links, priceOf);
  const pointsBack = ({ from, to }: Link): boolean => (place.get(from) ?? 0) >= (place.get(to) ?? 0);
  const budget = 10_000 + VISITS_PER_LINK * links.length;
  const forward = links.filter((link) => !pointsBack(link));
  const byOrder = keepWhatFits(forward, dearestFirst.filter(pointsBack), budget);
  const byCost = keepWhatFits([], dearestFirst, budget);
  return (sum(byCost, priceOf) < sum(byOrder, priceOf) ? byCost : byOrder).reverse();
}

/** Adds each candidate that closes no cycle, and returns the others. */
function keepWhatFits<Each extends Link>(kept: readonly Each[], candidates: readonly Each[], budget: number): Each[] {
  const next = outgoing(kept);
  let left = budget;
  return candidates.filter((link) => {
    if (left < 0) return true;
    const reached = search(next, link.to, link.from);
    left -= reached.size;
    if (reached.has(link.from)) return true;
    if (!next.get(link.from)?.push(link)) next.set(link.from, [link]);
    return false;
  });
}

/** Places the nodes on a line so that little cost points backwards, by moving each in turn to its best place. */
function arrange<Each extends Link>(links: readonly Each[], priceOf: (link: Each) => number): Map<string, number> {
  // Passing an importer gains its link's cost; passing an imported node loses it.
  const pulls = groupBy(
    links.flatMap((link) => [
      { node: link.to, other: link.from, gain: priceOf(link) },
      { node: link.from, other: link.to, gain: -priceOf(link) },
    ]),
    ({ node }) => node,
  );
  const place = new Map([...pulls].map(([node, own]) => [node, sum(own, ({ gain }) => gain)]));
  const at = (node: string): number => place.get(node) ?? 0;
  const renumber = (): void => {
    for (const [index, node] of [...place.keys()].sort((a, b) => at(a) - at(b)).entries()) place.set(node, index);
  };

  for (let round = 0; round < SIFTING_ROUNDS; round++) {
    renumber();
    for (const [node, own] of pulls) {
      own.sort((a, b) => at(a.other) - at(b.other));
      let best = { total: 0, place: at(own[0]?.other ?? node) - 0.5 };
      let total = 0;
      for (const [index, { other, gain }] of own.entries()) {
        total += gain;
        const following = own[index + 1] ? at(own[index + 1]?.other ?? other) : at(other) + 1;
        if (total > best.total && following > at(other)) best = { total, place: (at(other) + following) / 2 };
      }
      place.set(node, best.place);
    }
  }
  renumber();
  return place;
}
