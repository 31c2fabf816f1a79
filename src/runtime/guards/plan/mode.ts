import { existsSync, rmSync } from 'node:fs';
import { guardPath, writeRecord } from '../../base/files/guard-records.ts';
import type { BridgeContext } from '../../hermes/bridge/feature.ts';
import type { Stance } from '../stance.ts';

type Chat = Pick<BridgeContext, 'channel' | 'conversation'>;

/** The file says so by being there. `plugin/guards.py` looks for it when the bridge does not answer. */
const markOf = (conversation: string): string => guardPath('planning', `${conversation}.json`);

/** Which conversations are in plan mode. It lasts as long as the conversation does, which may outlive the process. */
export class PlanMode {
  constructor(private readonly stance: Stance) {}

  holds({ channel, conversation }: Chat): boolean {
    return conversation === channel ? this.stance.planning : existsSync(markOf(conversation));
  }

  set({ channel, conversation }: Chat, planning: boolean): void {
    if (conversation === channel) this.stance.change({ planning });
    else if (planning) writeRecord(markOf(conversation), {});
    else rmSync(markOf(conversation), { force: true });
  }
}
