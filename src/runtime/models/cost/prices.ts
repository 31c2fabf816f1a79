import { statSync } from 'node:fs';
import { bareName, isSameModel, withoutDate } from '../../base/text/model-ids.ts';
import { type Cost, NO_USAGE, type PricedCall, totalTokens, UNKNOWN_COST, type Usage } from '../../base/usage.ts';
import type { HookPayloads } from '../../hermes/bridge/hooks.ts';
import { MODEL_PRICES, MODEL_PROVIDERS } from '../routing/files/formats.ts';
import { pathOf, readSharedFile } from '../routing/files/shared-file.ts';

/** The user's prices in USD per million tokens, by model id in lower case. */
export type PriceList = ReadonlyMap<string, Readonly<Record<keyof Usage, number>>>;

/** Throws when the file is broken. A price given for an alias also holds for the id that it stands for. */
export function readPrices(): PriceList {
  const prices = new Map<string, Record<keyof Usage, number>>();
  for (const [id, price] of readSharedFile(MODEL_PRICES).models) {
    const { input_per_mtok: input, output_per_mtok: output, cache_read_ratio: ratio } = price;
    prices.set(id, { input, cached: input * ratio, output });
  }
  for (const [alias, { model }] of readSharedFile(MODEL_PROVIDERS).models) {
    const price = prices.get(model.toLowerCase()) ?? prices.get(alias);
    if (price) prices.set(model.toLowerCase(), price);
  }
  return prices;
}

/** The call's own cost where it has one, else its tokens at the user's price, else still unknown. */
export function priceCall({ model, usage, cost }: PricedCall, prices?: PriceList): Cost {
  // No tokens means that the provider counted none, not that the call was free.
  if (cost.source !== 'unknown' || totalTokens(usage) === 0) return cost;
  const list = prices ?? currentPrices();
  const ids = [model.toLowerCase(), bareName(model)].flatMap((id) => [id, withoutDate(id)]);
  const price = ids.map((id) => list.get(id)).find(Boolean);
  if (!price) return cost;
  const usd = (usage.input * price.input + usage.cached * price.cached + usage.output * price.output) / 1e6;
  return { usd, source: 'estimated' };
}

let cached: { readonly stamp: string; readonly prices: PriceList } | undefined;

/** The prices as the files stand now. While one is broken calls stay unpriced; dispatch and `omh cost` name the fault. */
function currentPrices(): PriceList {
  try {
    const stamp = [MODEL_PRICES, MODEL_PROVIDERS]
      .map(pathOf)
      .map((path) => ({ path, stats: statSync(path, { throwIfNoEntry: false }) }))
      .map(({ path, stats }) => `${path} ${stats?.ctimeMs} ${stats?.size}`)
      .join();
    if (cached?.stamp !== stamp) cached = { stamp, prices: readPrices() };
    return cached.prices;
  } catch {
    return new Map();
  }
}

type ApiResponse = HookPayloads['post_api_request'];

/** Reads one of Hermes's model calls into omh's terms. The user's price file fills in where Hermes has no price. */
export function priceHermesCall(response: ApiResponse): PricedCall {
  const { model, response_model, usage } = response;
  const call = {
    model: response_model || model,
    usage: usage
      ? {
          input: usage.input_tokens + usage.cache_write_tokens,
          cached: usage.cache_read_tokens,
          output: usage.output_tokens,
        }
      : NO_USAGE,
    cost: hermesCost(response),
  };
  return { ...call, cost: priceCall(call) };
}

/** Hermes gives the attempts of one auxiliary call the same id, or none. */
export const auxiliaryCallId = (call: HookPayloads['post_auxiliary_call']): string =>
  `${call.aux_task}:${call.api_request_id}:${call.started_at}`;

function hermesCost({ cost, model, response_model, usage }: ApiResponse): Cost {
  if (cost?.status === 'included') return { usd: null, source: 'subscription' };
  // No tokens means that the provider counted none, not that the call was free.
  if (!usage || usage.input_tokens + usage.cache_read_tokens + usage.output_tokens === 0) return UNKNOWN_COST;
  // OpenRouter lists a price that varies as -1.
  if (!cost || cost.usd === null || cost.usd < 0 || cost.status === 'unknown') return UNKNOWN_COST;
  if (cost.status === 'actual') return { usd: cost.usd, source: 'reported' };
  // An estimate is for the model that was asked for, unless it names another. It says nothing of a stand-in.
  const priced = cost.model ?? model;
  return isSameModel(priced, response_model || model) ? { usd: cost.usd, source: 'estimated' } : UNKNOWN_COST;
}
