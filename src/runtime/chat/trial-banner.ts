import { hermesForLanes } from '../agents/hermes/private-copy.ts';
import { keptTrial, whatIsOff, whyUnsafe } from '../agents/hermes/trial/record.ts';
import type { BridgeFeature } from '../hermes/bridge/feature.ts';
import { startInBackground } from '../system/processes/in-background.ts';

/** Until Hermes has drawn its prompt, the trial would only slow it down. */
const HEAD_START_MS = 3000;

/** Says on the opening screen what this Hermes cannot do in a lane. One that is new is tried while the person types. */
export const trialBannerFeature: BridgeFeature = {
  async banner() {
    const record = keptTrial((await hermesForLanes()).installation);
    if (!record) setTimeout(() => startInBackground(['doctor', 'trial']), HEAD_START_MS).unref();
    const text = record && (whyUnsafe(record) ? 'none can run on this Hermes; see `omh doctor`' : whatIsOff(record));
    return text ? [{ label: 'Lanes', text }] : [];
  },
};
