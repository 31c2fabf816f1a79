import { OmhError } from '../base/errors.ts';
import { plainLine } from '../base/text/plain-text.ts';
import type { BridgeFeature } from '../hermes/bridge/feature.ts';
import { isBackgroundReview } from '../hermes/bridge/hooks.ts';
import { calibrationFor } from '../models/routing/families.ts';
import { describeModelPool } from '../models/routing/overview.ts';
import { loadRouting } from '../models/routing/settings.ts';
import { chatLedgerFeature } from './ledger.ts';
import { modelsTool } from './models-tool.ts';

export function routingFeatures(): BridgeFeature[] {
  return [{ tools: [modelsTool], banner: modelPoolBanner }, chatCalibration(), chatLedgerFeature];
}

function modelPoolBanner(): { label: string; text: string }[] {
  try {
    return [{ label: 'Models', text: plainLine(describeModelPool(loadRouting())) }];
  } catch (error) {
    if (!(error instanceof OmhError)) throw error;
    return [{ label: 'Models', text: plainLine(`no lane can start: ${error.message}`) }];
  }
}

/** Adds a model's calibration to the first message that it gets. It then stays in the history, which stays cacheable. */
function chatCalibration(): BridgeFeature {
  const lastBlock = new Map<string, string | null>();
  return {
    decide: {
      pre_llm_call(turn) {
        const block = calibrationFor(turn.model);
        if (isBackgroundReview(turn) || lastBlock.get(turn.session_id) === block) return undefined;
        lastBlock.set(turn.session_id, block);
        return block ?? undefined;
      },
    },
  };
}
