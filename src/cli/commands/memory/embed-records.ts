import type { MemoryStore } from '../../../runtime/knowledge/memory/records/store.ts';
import { progress } from '../../output.ts';

/** A few seconds' work. */
const AT_ONCE = 500;

/** Gives new records their vectors, as a chat does in the background. */
export function embedRecords(store: MemoryStore): void {
  const left = store.meanings()?.index.catchUp(AT_ONCE) ?? 0;
  if (left === 0) return;
  progress(
    `omh: ${left} records are still matched by words alone. Each recall embeds ${AT_ONCE}, and an open chat all.`,
  );
}
