import { activityFeature } from '../../../runtime/chat/activity.ts';
import { missedCommandsFeature } from '../../../runtime/chat/missed-commands.ts';
import { omhCommandFeature } from '../../../runtime/chat/omh-command.ts';
import { todoFeature } from '../../../runtime/chat/todo-tool.ts';
import { guardFeatures } from '../../../runtime/guards/chat-features.ts';
import { habitFeatures } from '../../../runtime/habits/chat-features.ts';
import type { BridgeFeature } from '../../../runtime/hermes/bridge/feature.ts';
import { maestroFeatures } from '../../../runtime/maestro/chat-features.ts';
import { memoryFeatures } from '../../../runtime/memory/chat-features.ts';
import { routingFeatures } from '../../../runtime/routing/chat-features.ts';
import { runFeatures } from '../../../runtime/runs/chat-features.ts';
import { skillFeatures } from '../../../runtime/skills/chat-features.ts';
import { workflowFeatures } from '../../../runtime/workflows/chat-features.ts';

/** All that omh does in a chat, on whichever of Hermes's surfaces. */
export function chatFeatures(): BridgeFeature[] {
  const features = [
    activityFeature(),
    todoFeature(),
    ...routingFeatures(),
    ...runFeatures(),
    ...maestroFeatures(),
    ...workflowFeatures(),
    ...guardFeatures(),
    ...habitFeatures(),
    ...skillFeatures(),
    ...memoryFeatures(),
  ];
  const withOmh = [omhCommandFeature(features), ...features];
  return [...withOmh, missedCommandsFeature(withOmh)];
}
