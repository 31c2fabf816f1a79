import type { EventLog } from '../../base/event-log.ts';
import type { PricedCall } from '../../base/usage.ts';
import type { Owner } from '../owners.ts';

const STREAM = 'ledger';

/** One model call. */
export interface LedgerCall extends PricedCall {
  /** Unique within its session. */
  readonly id: string;
  readonly session: string;
  readonly owner: Owner;
  /** The model that was asked for. */
  readonly requested: string | null;
  /** A lane's category, or `chat`, `subagent`, `background` or `auxiliary` for the calls of a chat. */
  readonly category: string;
  readonly run: string | null;
  readonly lane: string | null;
}

export interface DatedCall extends LedgerCall {
  /** Milliseconds since the epoch. */
  readonly at: number;
}

export function recordCall(log: EventLog, call: LedgerCall): void {
  log.append(STREAM, { type: 'call/v1', ...call });
}

/** Every call, oldest first. One that was recorded again, as a resumed session may replay it, counts once. */
export function readLedger(log: EventLog): DatedCall[] {
  const calls = new Map<string, DatedCall>();
  for (const { at, event } of log.read<LedgerCall & { type: string }>(STREAM)) {
    const { type, ...call } = event;
    const key = `${call.session}\n${call.id}`;
    if (type === 'call/v1' && !calls.has(key)) calls.set(key, { ...call, at });
  }
  return [...calls.values()];
}
