import { realpathSync } from 'node:fs';
import type { EventLog } from '../../base/event-log.ts';
import type { RunState } from '../../engine/state/state.ts';
import { latestRun, listRuns, openRun, type StoredRun } from '../../engine/store.ts';
import { isPrivate } from '../../hermes/bridge/conversation.ts';

/** Whether a conversation may come upon this run without naming it. */
export function isOpenTo(conversation: string, { spec: { channel } }: RunState): boolean {
  return channel === conversation || !(isPrivate(conversation) || isPrivate(channel ?? ''));
}

/** The run that a command without an id means: the conversation's own newest that `fits`, else the repository's. */
export function latestRunFor(
  log: EventLog,
  { conversation, cwd }: { conversation: string; cwd: string },
  fits: (state: RunState) => boolean,
): StoredRun | null {
  for (const { id, channel } of listRuns(log)) {
    const run = channel === conversation ? openRun(log, id) : null;
    if (run && fits(run.state)) return run;
  }
  if (isPrivate(conversation)) return null;
  return latestRun(log, realpathSync(cwd), (state) => isOpenTo(conversation, state) && fits(state));
}

/** What `latestRunFor` looks through, as a word for a message. */
export const scopeOf = (conversation: string | null): string =>
  isPrivate(conversation ?? '') ? 'conversation' : 'repository';
