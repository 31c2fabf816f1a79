import { installModel, modelStatus } from '../../../runtime/knowledge/embeddings/install.ts';
import { MODEL_REPOSITORY } from '../../../runtime/knowledge/embeddings/model-files.ts';
import type { Invocation } from '../../command.ts';
import { progress } from '../../output.ts';
import { run as printStatus } from './status.ts';

export async function run(invocation: Invocation): Promise<void> {
  if (modelStatus().state === 'missing') progress(`Fetching ${MODEL_REPOSITORY} (23 MB)…`);
  await installModel();
  printStatus(invocation);
}
