import type { EventLog } from '../../base/event-log.ts';
import { DAY_MS } from '../../base/time.ts';

const STREAM = 'dream:1';

interface Nights {
  readonly on: boolean;
  readonly lastAt: number;
}

function read(log: EventLog): Nights {
  return log.read<Nights>(STREAM).at(-1)?.event ?? { on: true, lastAt: 0 };
}

function change(log: EventLog, changes: Partial<Nights>): void {
  log.transaction(() => {
    const nights = { ...read(log), ...changes };
    log.replace(STREAM, { ...nights, type: 'state' });
  });
}

export const isDreamOn = (log: EventLog): boolean => read(log).on;
export const switchDream = (log: EventLog, on: boolean): void => change(log, { on });
export const noteDream = (log: EventLog, now: number): void => change(log, { lastAt: now });

/** True for one caller a day, however many chats are open, and never while the dream is off. */
export function claimTonight(log: EventLog, now: number): boolean {
  return log.transaction(() => {
    const { on, lastAt } = read(log);
    const isDue = on && Math.abs(now - lastAt) >= DAY_MS;
    if (isDue) noteDream(log, now);
    return isDue;
  });
}
