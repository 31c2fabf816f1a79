import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import { describeModel, modelStatus } from '../../../runtime/knowledge/embeddings/install.ts';
import { MODEL_REPOSITORY } from '../../../runtime/knowledge/embeddings/model-files.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';

export function run({ flags }: Invocation): void {
  const status = modelStatus();
  const { detail, fix } = describeModel(status);
  report(flags, { model: MODEL_REPOSITORY, ...status }, () => [plainLine(detail), fix].filter(Boolean).join('\n'));
}
