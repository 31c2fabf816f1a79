import { onTestFinished } from 'vitest';
import { personAtKeys } from '../../../src/runtime/base/consent.ts';
import { EventLog } from '../../../src/runtime/base/event-log.ts';

import { approve } from '../../../src/runtime/chat/inbox/decide.ts';
import { Inbox } from '../../../src/runtime/knowledge/inbox/queue.ts';
import { type Draft, proposeMemory } from '../../../src/runtime/knowledge/memory/capture/propose.ts';
import { buildPack } from '../../../src/runtime/knowledge/memory/pack.ts';
import { searchRecords } from '../../../src/runtime/knowledge/memory/recall.ts';
import { openMemory } from '../../../src/runtime/knowledge/memory/records/store.ts';
import { sandbox } from '../../support/test-sandbox.ts';

/** A sandbox whose memory is worked in this process, on a clock that the test moves. */
export function memoryBox() {
  const box = sandbox();
  const cwd = box.project;
  const clock = { now: Date.now() };
  const queue = new Inbox(new EventLog(), () => clock.now);
  onTestFinished(() => queue.log.close());
  const decider = { person: personAtKeys(), cwd };

  function propose(text: string, draft: Partial<Draft> = {}) {
    const captured = proposeMemory(queue, cwd, { text, source: { by: 'user', session: null }, ...draft });
    return { ...captured, id: captured.id ?? '' };
  }

  return {
    box,
    cwd,
    clock,
    queue,
    decider,
    propose,
    store: () => openMemory(cwd),
    pending: () => queue.pending(cwd).map(({ text }) => text),
    pack: (task: string) => buildPack(task, cwd, clock.now),
    recall: (query: string, from = cwd) =>
      searchRecords(openMemory(from), query, { now: clock.now, limit: 10, terms: [] }).map(({ item }) => item.text),
    remember(text: string, draft: Partial<Draft> = {}) {
      const { id } = propose(text, draft);
      clock.now += 1;
      approve(queue, id, decider);
      return id;
    },
    json: async (...words: string[]) => JSON.parse((await box.omh(['memory', ...words, '--json'])).stdout),
  };
}
