import { requirePerson } from '../../../runtime/base/consent.ts';
import { InputError } from '../../../runtime/base/errors.ts';
import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import { statusOf } from '../../../runtime/knowledge/inbox/candidate.ts';
import { openInbox } from '../../../runtime/knowledge/inbox/queue.ts';
import { proposeTerm } from '../../../runtime/knowledge/memory/term-reviewer.ts';
import { formatTerm, readTerms, removeTerm, termsPath } from '../../../runtime/knowledge/memory/terms.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';
import { hint, whoIsCalling } from './printing.ts';

export function run({ args: [name, ...words], flags }: Invocation<{ also: string; remove: boolean }>): void {
  const cwd = process.cwd();
  if (name === undefined) {
    const terms = readTerms(cwd);
    const none = `No term is confirmed yet. Propose one with \`${hint('terms NAME MEANING')}\`.`;
    report(flags, { terms, path: termsPath(cwd) }, () => terms.map(formatTerm).join('\n') || none);
  } else if (flags.remove) {
    requirePerson('remove a term');
    if (!openInbox().log.transaction(() => removeTerm(cwd, name))) {
      throw new InputError(`There is no term "${plainLine(name)}".`, `\`${hint('terms')}\` lists them.`);
    }
    report(flags, { name, status: 'removed' }, () => `Removed the term "${plainLine(name)}".`);
  } else {
    if (words.length === 0) throw new InputError('The term has no meaning.', 'Give it after the name.');
    const aliases = flags.also?.split(',').filter((alias) => alias.trim() !== '') ?? [];
    const { candidate } = proposeTerm(openInbox(), cwd, { name, aliases, meaning: words.join(' ') }, whoIsCalling());
    const [id, status] = [candidate.id, statusOf(candidate, Date.now())];
    report(flags, { id, status }, () =>
      status === 'pending' ? `It waits for review: ${hint(`approve ${id}`)}` : `That is ${id}, which was ${status}.`,
    );
  }
}
