export const EMPTY_HASH = 0x811c9dc5;

/** FNV-1a, continued from `hash` with a separator, so that a phrase is hashed one unit at a time. */
export function extendHash(hash: number, text: string): number {
  let next = Math.imul(hash ^ 0x20, 0x01000193);
  for (let index = 0; index < text.length; index++) next = Math.imul(next ^ text.charCodeAt(index), 0x01000193);
  return next >>> 0;
}

export function hashOf(...texts: string[]): number {
  return texts.reduce(extendHash, EMPTY_HASH);
}

/** The first position of `key` among sorted keys, or -1. Searching in place spares building a map at start-up. */
export function positionOf(keys: Uint32Array, key: number): number {
  let low = 0;
  let high = keys.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((keys[middle] ?? 0) < key) low = middle + 1;
    else high = middle;
  }
  return keys[low] === key ? low : -1;
}
