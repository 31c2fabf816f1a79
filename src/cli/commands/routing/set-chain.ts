import { didYouMean, parseName } from '../../../runtime/base/text/words.ts';
import type { Owner } from '../../../runtime/models/owners.ts';
import { formatChain, parseChain, STORED_CATEGORIES } from '../../../runtime/models/routing/chain.ts';
import { EFFORTS } from '../../../runtime/models/routing/effort.ts';
import { saveChain } from '../../../runtime/models/routing/files/edits.ts';
import { overviewOf } from '../../../runtime/models/routing/overview.ts';
import { loadRouting } from '../../../runtime/models/routing/settings.ts';
import { progress, report } from '../../output.ts';
import { chainsAsJson } from './chain-view.ts';

/** Sets one category's chain from the words of a command, or with null restores its default, and says what now holds. */
export function setChain(owner: Owner, name: string, words: readonly string[] | null, flags: { json?: boolean }): void {
  const category = parseName(name, STORED_CATEGORIES, 'a category');
  const chain = words && parseChain(words.join(','), owner);
  loadRouting(); // Any broken file stops the command before it has changed one.
  saveChain(owner, category, chain);

  for (const { model, effort } of chain ?? []) {
    const suffix = effort ? undefined : /:([a-z]{3,})$/i.exec(model)?.[1];
    const hint = suffix && didYouMean(suffix, EFFORTS);
    if (hint) progress(`"${suffix}" is no effort, so it was kept as part of the id ${model}.${hint}`);
  }
  const overview = overviewOf(loadRouting(), owner);
  const now = overview.find((each) => each.category === category);
  if (chain && now?.unserved.length) {
    progress(`No confirmed provider serves ${now.unserved.join(', ')}. Add one with \`omh model-chains interview\`.`);
  }
  report(flags, { category, chain: now?.chain ?? [], ...chainsAsJson(overview) }, () =>
    now ? `${category}: ${formatChain(now.chain)}${chain ? '' : ' (the default)'}` : `${category} was removed.`,
  );
}
