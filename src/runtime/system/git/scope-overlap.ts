import { parseGlob, type Segment } from './globs.ts';

type Name = Exclude<Segment, '**'>;

const parsed = new WeakMap<readonly string[], Segment[][]>();

/** Exclusions are left out, which can only widen a scope. */
function alternativesOf(writes: readonly string[]): Segment[][] {
  const known = parsed.get(writes) ?? writes.filter((glob) => !glob.startsWith('!')).flatMap(parseGlob);
  parsed.set(writes, known);
  return known;
}

/** Compares the fixed text at both ends, without regard to case, as on macOS. */
function namesMayMeet(a: Name, b: Name): boolean {
  if (a.literal && b.literal) return a.text.toLowerCase() === b.text.toLowerCase();
  const [partsA, partsB] = [a, b].map(({ text }) => text.toLowerCase().split(/[*?[\]]/)) as [string[], string[]];
  const [startA = '', endA = '', startB = '', endB = ''] = [partsA[0], partsA.at(-1), partsB[0], partsB.at(-1)];
  const startsFit = (!b.literal && startA.startsWith(startB)) || (!a.literal && startB.startsWith(startA));
  return startsFit && ((!b.literal && endA.endsWith(endB)) || (!a.literal && endB.endsWith(endA)));
}

function pathsMayMeet(a: readonly Segment[], b: readonly Segment[]): boolean {
  const tried = new Set<number>();
  const meet = (i: number, j: number): boolean => {
    const key = i * (b.length + 1) + j;
    if (tried.has(key)) return false;
    tried.add(key);
    const [left, right] = [a[i], b[j]];
    if (left === '**' || right === '**') {
      return (left !== undefined && meet(i + 1, j)) || (right !== undefined && meet(i, j + 1));
    }
    if (!left || !right) return left === right;
    return namesMayMeet(left, right) && meet(i + 1, j + 1);
  };
  return meet(0, 0);
}

/** False only when no file can be in both write scopes. When in doubt, true. */
export function mayOverlap(a: readonly string[], b: readonly string[]): boolean {
  if (a.length === 0 || b.length === 0) return false;
  return alternativesOf(a).some((left) => alternativesOf(b).some((right) => pathsMayMeet(left, right)));
}
