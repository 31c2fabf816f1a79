import { InputError } from '../../../runtime/base/errors.ts';
import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import { cardOf } from '../../../runtime/chat/inbox/decide.ts';
import { openInbox } from '../../../runtime/knowledge/inbox/queue.ts';
import { type Captured, proposeMemory } from '../../../runtime/knowledge/memory/capture/propose.ts';
import { RECORD_TYPES } from '../../../runtime/knowledge/memory/records/record.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';
import { cardText, hint, whoIsCalling } from './printing.ts';

type Flags = { user: boolean; type: string; file: string; replaces: string; again: boolean };

export function run({ args, flags }: Invocation<Flags>): void {
  const type = RECORD_TYPES.find((each) => each === (flags.type ?? 'fact'));
  if (!type) {
    throw new InputError(
      `There is no type "${plainLine(flags.type ?? '')}".`,
      `Use one of: ${RECORD_TYPES.join(', ')}.`,
    );
  }
  const { user: everywhere, file, replaces, again } = flags;
  const cwd = process.cwd();
  const queue = openInbox();
  const draft = { text: args.join(' '), source: whoIsCalling(), type, everywhere, file, replaces, again };
  const captured = proposeMemory(queue, cwd, draft);
  const card = captured.id && captured.status === 'pending' ? cardOf(queue, queue.find(captured.id), cwd) : null;
  report(flags, { ...captured, conflicts: card?.conflicts ?? [] }, () =>
    card ? `${cardText(card)}\nIt waits for review: ${hint(`approve ${captured.id}`)}` : explain(captured),
  );
}

function explain({ id, status }: Captured): string {
  if (status === 'echo') return "Nothing was added: that only repeats the agent's own instructions.";
  const known = `Nothing was added: that is ${id}, which was ${status}.`;
  return status === 'refused' ? `${known} --again proposes it anew.` : known;
}
