import { InputError } from '../../../runtime/base/errors.ts';
import { parseId } from '../../../runtime/models/routing/chain.ts';
import { saveAlias, saveProviders } from '../../../runtime/models/routing/files/edits.ts';
import { withAliasTargets } from '../../../runtime/models/routing/provider-suggestions.ts';
import { loadRouting } from '../../../runtime/models/routing/settings.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';

export function run({ args: [name = '', provider, model = name], flags }: Invocation<{ clear: boolean }>): void {
  if (Boolean(flags.clear) === Boolean(provider)) {
    throw new InputError('An alias takes either a provider or --clear.', 'Write `alias NAME PROVIDER [WIRE-ID]`.');
  }
  const alias = parseId(name, 'a model id');
  const target = provider
    ? { provider: parseId(provider.toLowerCase(), 'a provider id'), model: parseId(model, 'a model id') }
    : null;
  const routing = loadRouting();
  saveAlias(alias, target);
  if (target) saveProviders(withAliasTargets({ ...routing, aliases: new Map([[alias, target]]) }, new Map()));
  report(flags, { alias, target }, () =>
    target ? `${alias} goes to ${target.provider} as ${target.model}.` : `${alias} is no alias now.`,
  );
}
