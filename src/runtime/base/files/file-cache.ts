import { statSync } from 'node:fs';

/** Wraps a reader so that it runs again only when its file has changed. */
export function cachedByFile<Args extends unknown[], Value>(
  read: (path: string, ...args: Args) => Value,
): (path: string, ...args: Args) => Value {
  const cache = new Map<string, { stamp: string; value: Value }>();
  return (path, ...args) => {
    const stamp = [stampOf(path), ...args].join();
    let entry = cache.get(path);
    if (entry?.stamp !== stamp) {
      entry = { stamp, value: read(path, ...args) };
      cache.set(path, entry);
    }
    return entry.value;
  };
}

function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : 'absent';
  } catch {
    return 'unreadable';
  }
}
