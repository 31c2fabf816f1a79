import { join } from 'node:path';
import { readProjectFile } from '../../system/project/project-file.ts';
import { captures, countSummaries, type DetectedGate, hasFile, type OutputReader, type TestRunner } from './runner.ts';

const readCargo: OutputReader = (output) => {
  const summaries = captures(output, /^test result: \w+\. (\d+ passed; .*)$/gm);
  if (summaries.length === 0) return null;
  // The closing list is there with `--quiet` too. A documentation test's line moves when code above it does.
  const failing = captures(output, /^failures:\n((?: {4}.+\n)+)/gm)
    .flatMap((list) => list.split('\n'))
    .map((name) => name.trim().replace(/ \(line \d+\)$/, ''));
  return { counts: countSummaries(summaries), failing };
};

/** `--no-fail-fast` makes it report every test, which counting needs. */
function detectCargo(root: string): DetectedGate | null {
  if (!hasFile(root, 'Cargo.toml')) return null;
  const all = /^\[workspace\]/m.test(readProjectFile(root, 'Cargo.toml')) ? ' --workspace' : '';
  return { gate: `cargo test${all} --no-fail-fast`, setup: null, source: 'Cargo.toml' };
}

export const cargo: TestRunner = {
  command: /^cargo (?:\S+ ){0,3}(?:t|test\S*|nextest|check)(?: |$)/,
  results: null,
  spell: null,
  shims: null,
  read: readCargo,
  settings: /^(?:Cargo|nextest)\.toml$/,
  detect: detectCargo,
  programs: ['cargo'],
  // The user's Cargo config may name a folder that all builds share.
  variables: (root) => (hasFile(root, 'Cargo.toml') ? { CARGO_TARGET_DIR: join(root, 'target') } : null),
};
