import type { EventLog } from '../../base/event-log.ts';
import type { Conversation } from './conversation.ts';

const PREFIX = 'address:';

interface Entry {
  readonly type: 'address';
  readonly version: 1;
  readonly conversation: Conversation;
}

/** Keeps the way back to a messenger's conversation, for a report that comes after the gateway has restarted. */
export function keepAddress(log: EventLog, conversation: Conversation): void {
  if (!conversation.address?.home) return;
  log.replace<Entry>(PREFIX + conversation.id, { type: 'address', version: 1, conversation });
}

export function addressesOf(log: EventLog, home: string): Conversation[] {
  return log
    .read<Entry>({ prefix: PREFIX })
    .filter(({ event }) => event.version === 1 && event.conversation.address?.home === home)
    .map(({ event }) => event.conversation);
}
