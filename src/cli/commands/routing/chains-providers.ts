import { InputError } from '../../../runtime/base/errors.ts';
import { didYouMean, parseName } from '../../../runtime/base/text/words.ts';
import { parseId } from '../../../runtime/models/routing/chain.ts';
import { saveProviders } from '../../../runtime/models/routing/files/edits.ts';
import { PROVIDER_KINDS } from '../../../runtime/models/routing/files/formats.ts';
import { withAliasTargets } from '../../../runtime/models/routing/provider-suggestions.ts';
import { loadRouting } from '../../../runtime/models/routing/settings.ts';
import { shipped } from '../../../runtime/models/routing/shipped.ts';
import type { Invocation } from '../../command.ts';
import { run as show } from './chains-show.ts';

export function run({ args, flags }: Invocation<{ clear: boolean }>): void {
  const kinds = new Map(
    args.map((word) => {
      const [written = '', kind] = word.toLowerCase().split('=');
      const id = parseId(written, 'a provider id');
      return [id, flags.clear ? null : kindOf(id, kind)];
    }),
  );
  saveProviders(withAliasTargets(loadRouting(), kinds));
  show({ flags });
}

function kindOf(id: string, given: string | undefined): string {
  if (given !== undefined) return parseName(given, PROVIDER_KINDS, 'a kind of provider');
  const known = shipped('providers').providers;
  const kind = known[id]?.kind;
  if (kind) return kind;
  throw new InputError(
    `omh does not know what ${id} serves.${didYouMean(id, Object.keys(known))}`,
    `Write ${id}=KIND, with one of: ${PROVIDER_KINDS.join(', ')}.`,
  );
}
