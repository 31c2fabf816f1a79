import * as z from 'zod';
import { readHermesConfig } from '../../hermes/config.ts';
import { hermesHome } from '../../hermes/home.ts';

/** What Hermes's config says about models. It holds names only, never a key or an address. */
export interface HermesModels {
  /** Null where the config leaves it to Hermes. */
  readonly model: string | null;
  readonly provider: string | null;
  /** The other providers that the config names: its own endpoints and its fallbacks. */
  readonly others: readonly string[];
}

// Hermes judges its own config, so a field in a shape that omh does not know counts as absent.
const name = z
  .string()
  .trim()
  .refine((text) => text !== '' && text !== 'auto' && !text.includes('${'))
  .nullable()
  .catch(null);
const fallback = z.object({ provider: name }).catch({ provider: null });
const fallbacks = z.union([z.array(fallback), fallback.transform((one) => [one])]);
const CONFIG = z.object({
  model: z.preprocess(
    (model) => (typeof model === 'object' && model ? model : { default: model }),
    z.object({ default: name, model: name, provider: name }).catch({ default: null, model: null, provider: null }),
  ),
  providers: z.record(z.string(), z.unknown()).catch({}),
  custom_providers: z.array(z.object({ name })).catch([]),
  fallback_providers: fallbacks,
  fallback_model: fallbacks,
});

export function readHermesModels(): HermesModels {
  const written = readHermesConfig(hermesHome())?.value;
  const config = CONFIG.parse({ model: null, fallback_providers: [], fallback_model: [], ...(written as object) });
  const others = [
    ...Object.keys(config.providers),
    ...config.custom_providers.map((endpoint) => endpoint.name?.replaceAll(' ', '-')),
    ...[...config.fallback_providers, ...config.fallback_model].map(({ provider }) => provider),
  ];
  return {
    model: config.model.default ?? config.model.model,
    provider: config.model.provider?.toLowerCase() ?? null,
    others: others.flatMap((id) => (id ? [id.toLowerCase()] : [])),
  };
}
