import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import { describeModel, installModel, modelStatus } from '../../../runtime/knowledge/embeddings/install.ts';
import { MODEL_REPOSITORY } from '../../../runtime/knowledge/embeddings/model-files.ts';
import type { Invocation } from '../../command.ts';
import { progress, report } from '../../output.ts';

export function showStatus({ flags }: Invocation): void {
  const status = modelStatus();
  const { detail, fix } = describeModel(status);
  report(flags, { model: MODEL_REPOSITORY, ...status }, () => [plainLine(detail), fix].filter(Boolean).join('\n'));
}

export async function fetchModel(invocation: Invocation): Promise<void> {
  if (modelStatus().state === 'missing') progress(`Fetching ${MODEL_REPOSITORY} (23 MB)…`);
  await installModel();
  showStatus(invocation);
}
