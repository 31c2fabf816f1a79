import { familyOf } from './models.ts';
import type { Routing } from './settings.ts';
import { shipped } from './shipped.ts';

/** Where a model of a Hermes chain goes, or why it can go nowhere. A null provider is Hermes's current one. */
export type Serving =
  | { readonly served: true; readonly provider: string | null; readonly model: string }
  | { readonly served: false; readonly why: string };

/** Finds a provider for a model. One that the user named is trusted further than one from a default chain. */
export function serve(routing: Routing, model: string, namedBy: 'user' | 'default'): Serving {
  const { aliases, providers, excludedProviders, hermes } = routing;
  const through = (provider: string | null, id = wireId(model, provider ?? hermes.provider)): Serving => {
    const name = provider ?? hermes.provider;
    if (name && excludedProviders.includes(name)) return { served: false, why: `its provider, ${name}, is excluded` };
    return { served: true, provider, model: id };
  };

  const alias = aliases.get(model.toLowerCase());
  if (alias) {
    if (providers.size === 0 || providers.has(alias.provider)) return through(alias.provider, alias.model);
    return { served: false, why: `its provider, ${alias.provider}, is not among the confirmed ones` };
  }
  if (model.toLowerCase() === hermes.model?.toLowerCase()) return through(null, model);
  if (providers.size === 0) {
    return namedBy === 'user' ? through(null) : { served: false, why: 'no provider is confirmed yet' };
  }

  const { gatewayKinds } = shipped('providers');
  // A tag, as in `qwen3:8b`, marks a copy on some host and not the vendor's own model.
  const vendor = model.includes(':') ? undefined : vendorOf(model);
  if (vendor) {
    // Of an endpoint that is known only by the aliases that go to it, nothing more is assumed.
    const onlyByAlias = (id: string): boolean =>
      providers.get(id) === 'unknown' && [...aliases.values()].some(({ provider }) => provider === id);
    const gateways = confirmed(routing, gatewayKinds).filter((id) => namedBy === 'user' || !onlyByAlias(id));
    const [provider] = [...confirmed(routing, vendor.kinds), ...gateways];
    return provider ? through(provider) : { served: false, why: `no confirmed provider serves ${familyOf(model)}` };
  }
  // A model of no known vendor stays on the current provider, unless that is one vendor's own and there is a gateway.
  const [gateway = null] = providers.has(hermes.provider ?? '') ? confirmed(routing, gatewayKinds) : [];
  return through(gateway);
}

/** The confirmed providers of these kinds: Hermes's current one first, then in the file's order. */
function confirmed({ providers, excludedProviders, hermes }: Routing, kinds: readonly string[]): string[] {
  const ids = [...providers.keys()].filter(
    (id) => kinds.includes(providers.get(id) ?? '') && !excludedProviders.includes(id),
  );
  return ids.sort((a, b) => Number(b === hermes.provider) - Number(a === hermes.provider));
}

function vendorOf(model: string): { kinds: string[]; prefix: string } | undefined {
  return shipped('providers').vendors[familyOf(model) ?? ''];
}

/** Aggregators know a model only as `vendor/model`, and Hermes sends them the id as it is. */
function wireId(model: string, provider: string | null): string {
  const wantsPrefix = shipped('providers').providers[provider ?? '']?.prefixed && !model.includes('/');
  const vendor = wantsPrefix ? vendorOf(model) : undefined;
  return vendor ? `${vendor.prefix}/${model}` : model;
}
