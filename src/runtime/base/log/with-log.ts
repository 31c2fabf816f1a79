import { EventLog } from './event-log.ts';

/** Opens the log for one piece of synchronous work. */
export function withLog<Result>(work: (log: EventLog) => Result): Result {
  const log = new EventLog();
  try {
    return work(log);
  } finally {
    log.close();
  }
}
