import { plainText } from '../../../runtime/base/text/plain-text.ts';
import { buildPack, MAX_TOKENS } from '../../../runtime/knowledge/memory/pack.ts';
import { openMemory } from '../../../runtime/knowledge/memory/records/store.ts';
import type { Invocation } from '../../command.ts';
import { progress, reportVerbatim } from '../../output.ts';
import { embedRecords } from './embed-records.ts';
import { warnOfDamage } from './printing.ts';

export function run({ args, flags }: Invocation): void {
  embedRecords(openMemory(process.cwd()));
  const pack = buildPack(args.join(' '), process.cwd(), Date.now());
  warnOfDamage(pack.damaged);
  reportVerbatim(flags, pack, () => plainText(pack.text ?? 'The pack is empty.'));
  if (pack.text && !flags.json) progress(`About ${pack.tokens} of ${MAX_TOKENS} tokens.`);
}
