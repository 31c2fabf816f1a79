import { realpathSync } from 'node:fs';
import { callingChat } from '../../../runtime/base/chat-origin.ts';
import { InputError } from '../../../runtime/base/errors.ts';
import { EventLog } from '../../../runtime/base/event-log.ts';
import { latestRunFor, scopeOf } from '../../../runtime/chat/runs/own-runs.ts';
import type { RunState } from '../../../runtime/engine/state/state.ts';
import { findRun, latestRun, type StoredRun } from '../../../runtime/engine/store.ts';

/** The run that was named, or else the newest of this chat or repository that `fits`. `wanted` ends the sentence "No run here …". */
export function chooseRun(
  name: string | undefined,
  wanted = 'was found',
  fits = (_: RunState): boolean => true,
): StoredRun {
  const log = new EventLog();
  if (name !== undefined) return findRun(log, name);
  const [conversation, cwd] = [callingChat(), realpathSync(process.cwd())];
  const run = conversation ? latestRunFor(log, { conversation, cwd }, fits) : latestRun(log, cwd, fits);
  if (run) return run;
  throw new InputError(
    `No run of this ${scopeOf(conversation)} ${wanted}.`,
    'List the runs with `omh runs`, and name one.',
  );
}
