import { DAY_MS } from '../../base/time.ts';
import { type Candidate, nextChange } from './candidate.ts';
import { openInbox } from './queue.ts';

/** Tells what waits for review in the project at `home`: at once, and then on each change. Returns the way to stop. */
export function watchReviews(home: string, onPending: (pending: readonly Candidate[]) => void): () => void {
  const queue = openInbox();
  let timer: NodeJS.Timeout | undefined;

  function tell(): void {
    const now = queue.now();
    const next = queue.all(home).reduce((first, each) => Math.min(first, nextChange(each, now)), now + DAY_MS);
    clearTimeout(timer);
    timer = setTimeout(tell, next - now).unref();
    onPending(queue.pending(home));
  }

  const stopFollowing = queue.onChange(tell);
  tell();
  return () => {
    stopFollowing();
    clearTimeout(timer);
    queue.log.close();
  };
}
