import { plainLine, plainText } from '../../../runtime/base/text/plain-text.ts';
import { buildPack, MAX_TOKENS } from '../../../runtime/knowledge/memory/pack.ts';
import { lineOf, present, searchRecords } from '../../../runtime/knowledge/memory/recall.ts';
import { openMemory } from '../../../runtime/knowledge/memory/records/store.ts';
import { readTermsOrDamage } from '../../../runtime/knowledge/memory/terms.ts';
import { type Invocation, wholeNumber } from '../../command.ts';
import { progress, report, reportVerbatim } from '../../output.ts';
import { embedRecords } from './embed-records.ts';
import { warnOfDamage } from './printing.ts';

export function showRecall({ args, flags }: Invocation<{ limit: string; archived: boolean }>): void {
  const limit = wholeNumber('--limit', flags.limit ?? '10', 500);
  const store = openMemory(process.cwd());
  const { terms, damage } = readTermsOrDamage(process.cwd());
  embedRecords(store);
  const now = Date.now();
  const hits = searchRecords(store, args.join(' '), { now, limit, terms, archived: flags.archived === true });
  const records = hits.map(({ item, score }) => ({
    ...present(item, store, now),
    score: Number(score.toFixed(2)),
  }));
  warnOfDamage([...store.damaged, ...damage]);
  report(
    flags,
    { records },
    () => records.map((each) => `${plainLine(each.id)}  ${plainLine(lineOf(each))}`).join('\n') || 'No record matches.',
  );
}

export function showPack({ args, flags }: Invocation): void {
  embedRecords(openMemory(process.cwd()));
  const pack = buildPack(args.join(' '), process.cwd(), Date.now());
  warnOfDamage(pack.damaged);
  reportVerbatim(flags, pack, () => plainText(pack.text ?? 'The pack is empty.'));
  if (pack.text && !flags.json) progress(`About ${pack.tokens} of ${MAX_TOKENS} tokens.`);
}
