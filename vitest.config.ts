import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/**/*.test.{ts,tsx}'],
    exclude: ['tests/toolchains/**', '**/node_modules/**'],
    globalSetup: 'tests/support/global-setup.ts',
    setupFiles: 'tests/support/isolate-environment.ts',
    // Most tests wait on real programs, so it takes more workers than cores to keep the machine busy.
    pool: 'forks',
    maxWorkers: process.env.OMH_TEST_WORKERS ?? availableParallelism() + 1,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 90_000 } },
  },
});
