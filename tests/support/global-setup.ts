import type { TestProject } from 'vitest/node';
import { downloadModel } from '../../src/runtime/knowledge/embeddings/install.ts';
import { checkoutModelFolder } from '../../src/runtime/knowledge/embeddings/model-files.ts';
import { installPinnedExecutors } from './pinned-executors.ts';
import { installPinnedHermes } from './pinned-hermes.ts';
import { installPinnedRunners } from './pinned-runners.ts';

declare module 'vitest' {
  interface ProvidedContext {
    /** The environment from before the tests cleaned theirs, which npm needs to reach its registry. */
    npmEnvironment: Record<string, string>;
  }
}

export async function setup(project: TestProject): Promise<void> {
  // What `npm test` says about this package would be taken for settings of the next.
  const outside = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|command|config_(local_)?prefix)|NODE_ENV|VITEST)/.test(name),
  );
  project.provide('npmEnvironment', Object.fromEntries(outside) as Record<string, string>);
  await Promise.all([
    installPinnedHermes(),
    installPinnedExecutors(),
    installPinnedRunners(),
    downloadModel(checkoutModelFolder()),
  ]);
}
