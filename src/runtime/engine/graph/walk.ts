/** Everything that can be reached from `starts`, which are included. Adds to `seen`, and goes past nothing in it. */
export function reach<T>(starts: Iterable<T>, next: (item: T) => Iterable<T>, seen: Set<T> = new Set()): Set<T> {
  const stack = [...starts];
  for (let item = stack.pop(); item !== undefined; item = stack.pop()) {
    if (seen.has(item)) continue;
    seen.add(item);
    for (const each of next(item)) stack.push(each);
  }
  return seen;
}

/** The items of an acyclic graph, each after all that `before` gives for it, and otherwise in the given order. */
export function inOrder<T>(items: Iterable<T>, before: (item: T) => readonly T[]): T[] {
  const ordered = new Set<T>();
  const entered = new Set<T>();
  const stack = [...items].reverse();
  for (let item = stack.at(-1); item !== undefined; item = stack.at(-1)) {
    if (entered.has(item)) {
      ordered.add(item);
      stack.pop();
    } else {
      entered.add(item);
      for (const each of before(item).toReversed()) if (!entered.has(each)) stack.push(each);
    }
  }
  return [...ordered];
}
