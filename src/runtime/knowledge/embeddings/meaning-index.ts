import { embedder } from './embedder.ts';
import { keyOf, VectorCache } from './vector-cache.ts';

/** This many new texts are embedded on the spot. More would hold up a turn, and are left to `catchUp`. */
export const FEW = 12;
const REST_MS = 5;

/** Tells how close each of some texts is to a meaning. An empty text has no vector. */
export class MeaningIndex {
  private readonly cache: VectorCache;
  private readonly rows: Int32Array;
  private missing: { readonly text: string; readonly key: number; readonly place: number }[];
  private timer: NodeJS.Timeout | undefined;

  constructor(cacheName: string, texts: readonly string[]) {
    this.cache = VectorCache.named(cacheName);
    this.rows = new Int32Array(texts.length).fill(-1);
    const entries = texts.flatMap((text, place) => (text === '' ? [] : { text, key: keyOf(text), place }));
    this.missing = entries;
    this.findMissing();
    this.cache.prune(entries.map(({ key }) => key));
  }

  /** Embeds up to `limit` texts that have no vector yet, and returns how many are left. */
  catchUp(limit: number): number {
    const embed = this.findMissing() > 0 ? embedder() : null;
    if (!embed) return 0;
    // From a random place, so that processes with the same work share it.
    const start = Math.floor(Math.random() * Math.max(0, this.missing.length - limit + 1));
    for (const { text, key } of this.missing.slice(start, start + limit)) {
      if (this.cache.rowOf(key) === undefined) this.cache.add(key, embed(text));
    }
    return this.findMissing();
  }

  /** Catches up a text at a time, so that other work waits for one at most. It keeps no process alive. */
  catchUpInBackground(): void {
    if (this.timer || this.missing.length === 0) return;
    const step = (): void => {
      this.timer = this.catchUp(1) > 0 ? setTimeout(step, REST_MS).unref() : undefined;
    };
    this.timer = setTimeout(step, REST_MS).unref();
  }

  /** Ends the work in the background. */
  close(): void {
    clearTimeout(this.timer);
  }

  /** The cosine for each text, or NaN where there is no vector. */
  similarities(meaning: Float32Array): Float32Array {
    if (this.findMissing() <= FEW) this.catchUp(FEW);
    const byRow = this.cache.similarities(meaning);
    const similarities = new Float32Array(this.rows.length);
    for (let place = 0; place < this.rows.length; place++) {
      const row = this.rows[place] ?? -1;
      similarities[place] = row < 0 ? Number.NaN : (byRow[row] ?? 0);
    }
    return similarities;
  }

  private findMissing(): number {
    if (this.missing.length === 0) return 0;
    this.cache.refresh();
    this.missing = this.missing.filter(({ key, place }) => {
      this.rows[place] = this.cache.rowOf(key) ?? -1;
      return this.rows[place] === -1;
    });
    return this.missing.length;
  }
}
