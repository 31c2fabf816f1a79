// Puts the embedding model in the checkout's .cache. omh works without it, so a failure is only reported.

import { describeError } from '../src/runtime/base/errors.ts';
import { downloadModel } from '../src/runtime/knowledge/embeddings/install.ts';
import { checkoutModelFolder } from '../src/runtime/knowledge/embeddings/model-files.ts';

await downloadModel(checkoutModelFolder(), { silenceMs: 10_000, totalMs: 120_000 }).catch((error) => {
  console.error(`omh: skills and memories will be matched by words alone. ${describeError(error)}`);
});
