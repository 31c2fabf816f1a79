import type { BridgeContext, BridgeFeature } from '../hermes/bridge/feature.ts';
import { type HookPayloads, isBackgroundReview } from '../hermes/bridge/hooks.ts';
import { recordCall } from '../models/cost/ledger.ts';
import { auxiliaryCallId, priceHermesCall } from '../models/cost/prices.ts';

/** The task under which the plugin makes a reflex's calls. The reflex records those itself. */
const REFLEX_TASK = 'omh_reflex';

/** Records the calls of a chat, of its subagents, and those that Hermes makes on the side. A lane records its own. */
export const chatLedgerFeature: BridgeFeature = {
  observe: {
    post_api_request(call, context) {
      const category = isBackgroundReview(call) ? 'background' : call.platform === 'subagent' ? 'subagent' : 'chat';
      record(context, call, call.api_request_id, category);
    },
    post_auxiliary_call(call, context) {
      if (!call.error && call.aux_task !== REFLEX_TASK) record(context, call, auxiliaryCallId(call), 'auxiliary');
    },
  },
};

function record({ log }: BridgeContext, call: HookPayloads['post_api_request'], id: string, category: string): void {
  recordCall(log, {
    ...priceHermesCall(call),
    id,
    session: call.session_id,
    owner: 'hermes',
    requested: call.model,
    category,
    run: null,
    lane: null,
  });
}
