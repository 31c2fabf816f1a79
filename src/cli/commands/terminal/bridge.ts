import { newChannel } from '../../../runtime/base/chat-origin.ts';
import { describeError } from '../../../runtime/base/errors.ts';
import { EventLog } from '../../../runtime/base/event-log.ts';
import { chatFeatures } from '../../../runtime/chat/features.ts';
import { chatStream } from '../../../runtime/hermes/bridge/chat-events.ts';
import { manifestOf } from '../../../runtime/hermes/bridge/feature.ts';
import { serveBridge } from '../../../runtime/hermes/bridge/serve.ts';
import { themeFeature } from '../../../themes/chat-feature.ts';
import type { Invocation } from '../../command.ts';
import { progress, report } from '../../output.ts';

export async function run({ flags }: Invocation<{ manifest: boolean }>): Promise<void> {
  const features = [...chatFeatures(), themeFeature];
  if (flags.manifest) return report({ json: true }, manifestOf(features), String);

  const channel = process.env.OMH_CHANNEL || newChannel();
  const onFault = (error: unknown): void => progress(describeError(error));
  const log = new EventLog();
  await serveBridge(process.stdin, process.stdout, { features, log, channel, onFault });
  log.remove(chatStream(channel));
  process.exit(0);
}
