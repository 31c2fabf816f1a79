import { DIMENSIONS } from '../../src/runtime/knowledge/embeddings/model-files.ts';

export type Dense = Float32Array;

export function dot(a: Dense, b: Dense): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] ?? 0) * (b[at] ?? 0);
  return sum;
}

/** Adds `factor` times `other` to `sum`, in place. */
export function addTo(sum: Dense, other: Dense, factor = 1): Dense {
  for (let at = 0; at < sum.length; at++) sum[at] = (sum[at] ?? 0) + factor * (other[at] ?? 0);
  return sum;
}

export const zeros = (): Dense => new Float32Array(DIMENSIONS);
export const minus = (a: Dense, b: Dense): Dense => addTo(a.slice(), b, -1);
export const scaled = (vector: Dense, factor: number): Dense => addTo(zeros(), vector, factor);
export const unit = (vector: Dense): Dense => scaled(vector, 1 / (Math.sqrt(dot(vector, vector)) || 1));

export function meanOf(vectors: readonly Dense[], weights = vectors.map(() => 1)): Dense {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return vectors.reduce((sum, vector, at) => addTo(sum, vector, (weights[at] ?? 0) / total), zeros());
}

/** The x for which `matrix` times x is `target`, by conjugate gradients. The matrix is positive definite. */
export function solve(matrix: readonly Dense[], target: Dense): Dense {
  const solution = zeros();
  const rest = target.slice();
  let direction: Dense = target.slice();
  for (let size = dot(rest, rest); size > 1e-6; ) {
    const image = Float32Array.from(matrix, (row) => dot(row, direction));
    const stride = size / dot(direction, image);
    addTo(solution, direction, stride);
    addTo(rest, image, -stride);
    const before = size;
    size = dot(rest, rest);
    direction = addTo(rest.slice(), direction, size / before);
  }
  return solution;
}

/** The centres of at most `count` groups, by Ward's method: merge the two that lose least by it, again and again. */
export function centresOf(vectors: readonly Dense[], count: number): Dense[] {
  type Group = { readonly centre: Dense; readonly size: number };
  const groups = new Set<Group>();
  let pairs: { a: Group; b: Group; loss: number }[] = [];
  const add = (a: Group): void => {
    for (const b of groups) {
      const gap = minus(a.centre, b.centre);
      pairs.push({ a, b, loss: (dot(gap, gap) * a.size * b.size) / (a.size + b.size) });
    }
    groups.add(a);
  };
  for (const centre of vectors) add({ centre, size: 1 });
  while (groups.size > count) {
    const { a, b } = pairs.reduce((best, pair) => (pair.loss < best.loss ? pair : best));
    for (const merged of [a, b]) groups.delete(merged);
    pairs = pairs.filter((pair) => groups.has(pair.a) && groups.has(pair.b));
    add({ centre: meanOf([a.centre, b.centre], [a.size, b.size]), size: a.size + b.size });
  }
  return [...groups].map(({ centre }) => centre);
}
