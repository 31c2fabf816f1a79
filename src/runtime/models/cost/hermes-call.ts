import { isSameModel } from '../../base/text/model-ids.ts';
import { type Cost, NO_USAGE, type PricedCall, UNKNOWN_COST } from '../../base/usage.ts';
import type { HookPayloads } from '../../hermes/bridge/hooks.ts';
import { priceCall } from './prices.ts';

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
