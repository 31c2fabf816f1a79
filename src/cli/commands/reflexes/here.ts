import { type Inbox, openInbox } from '../../../runtime/knowledge/inbox/queue.ts';
import { libraryWithSuggestions, standingOf } from '../../../runtime/reflexes/consent.ts';
import { callsModel, onlyReads } from '../../../runtime/reflexes/format/describe.ts';
import type { Reflex } from '../../../runtime/reflexes/format/reflex.ts';
import type { Library } from '../../../runtime/reflexes/library.ts';

export function reflexesHere(): { queue: Inbox; library: Library } {
  const queue = openInbox();
  return { queue, library: libraryWithSuggestions(queue, process.cwd()) };
}

/** A reflex as `--json` has it. */
export function summaryOf(queue: Inbox, reflex: Reflex) {
  const { name, description, origin, path, messages, skill, schedule, inputs, folder } = reflex;
  const abilities = { readOnly: onlyReads(reflex), callsModel: callsModel(reflex) };
  return {
    name,
    description,
    status: standingOf(queue, reflex),
    origin,
    path,
    ...abilities,
    messages,
    skill,
    schedule,
    inputs,
    folder,
  };
}
