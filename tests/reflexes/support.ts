import { join } from 'node:path';
import { stringify } from 'yaml';
import { personAtKeys } from '../../src/runtime/base/consent.ts';
import { EventLog } from '../../src/runtime/base/event-log.ts';

import { approve } from '../../src/runtime/chat/inbox/decide.ts';
import { Inbox } from '../../src/runtime/knowledge/inbox/queue.ts';
import { proposeReflex } from '../../src/runtime/reflexes/consent.ts';
import { openLibrary } from '../../src/runtime/reflexes/library.ts';
import { sandbox } from '../support/test-sandbox.ts';

export const sh = (command, rest = {}) => ({ do: 'terminal', with: { command }, ...rest });

/** A sandbox with a review queue whose clock can be moved, and ways to save and approve reflexes. */
export function habits() {
  const box = sandbox();
  const clock = { ahead: 0 };
  const queue = new Inbox(new EventLog(), () => Date.now() + clock.ahead);
  box.onDispose(() => queue.log.close());
  const pathOf = (name) => join(box.omhHome, 'terminal', 'habits', `${name}.yaml`);
  const get = (name) => openLibrary(box.project).get(name);
  const save = (name, steps, rest = {}) =>
    box.write({ [pathOf(name)]: stringify({ description: name, ...rest, steps }) });
  const allow = (name, leave: 'act' | 'practice' = 'act') => {
    const { id } = proposeReflex(queue, get(name), leave, { by: 'user', session: null });
    approve(queue, id, { person: personAtKeys(), cwd: box.project });
  };
  return { box, queue, clock, pathOf, get, save, allow };
}
