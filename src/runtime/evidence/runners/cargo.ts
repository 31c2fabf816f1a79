import { join } from 'node:path';
import { plainText } from '../../base/text/plain-text.ts';
import { readProjectFile } from '../../system/project/project-file.ts';
import {
  captures,
  countSummaries,
  type DetectedGate,
  type FinishedGate,
  hasFile,
  type OutputReader,
  type ReportedTest,
  type TestRunner,
} from './runner.ts';

const readCargo: OutputReader = (output) => {
  const summaries = captures(output, /^test result: \w+\. (\d+ passed; .*)$/gm);
  if (summaries.length === 0) return null;
  // The closing list is there with `--quiet` too. A documentation test's line moves when code above it does.
  const failing = captures(output, /^failures:\n((?: {4}.+\n)+)/gm)
    .flatMap((list) => list.split('\n'))
    .map((name) => name.trim().replace(/ \(line \d+\)$/, ''));
  return { counts: countSummaries(summaries), failing };
};

/** Stable cargo names its tests only in text, and not when quiet. Their binary is named on stderr, so the two are joined. */
const SHIM = `verb= focused= words=() rest=()
[[ -f $OMH_REPORTS/focus.json ]] && focused=1
for word; do
  if [[ $word == -- || \${#rest[@]} != 0 ]]; then [[ $word == -q || $word == --quiet ]] || rest+=("$word"); continue; fi
  [[ $word == -q || $word == --quiet || ($focused && $word == --no-fail-fast) ]] || words+=("$word")
  [[ $verb || $word == [-+]* ]] || verb=$word
done
[[ $focused && ($verb == clippy || $verb == fmt) ]] && exit 0
if [[ ($verb == test || $verb == t) && ! " $* " =~ \\ (--no-run|--list|--message-format) ]]; then
  OMH_REPORTS= "$real" "\${words[@]}" \${focused:+--no-fail-fast} "\${rest[@]}" 2>&1 | tee "$report.cargo"
  exit "\${PIPESTATUS[0]}"
fi`;

const STATUSES = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' } as const;

/** The tests of one binary, whose heading is the text's first line. Throws if the lines do not add up to its summary. */
function testsOfBinary(text: string): ReportedTest[] {
  const [, source, binary, documented] =
    /^ *(?:Running (?:unittests )?(\S+) \(.*\/(.+)-\w+(?:\.exe)?\)|Doc-tests (\S+))/.exec(text) ?? [];
  const target = documented ? `${documented} (docs)` : `${binary} (${source})`;
  const messages = new Map(
    Array.from(text.matchAll(/^---- (.+) stdout ----\n([\s\S]*?)(?=^---- |^failures:$)/gm), ([, name, said]) => [
      name,
      said,
    ]),
  );
  const listed = text.replace(/^(?:failures|successes):$[\s\S]*?^test result: /gm, '');
  const lines = listed.matchAll(/^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)\b/gm);
  const tests = Array.from(lines, ([, path = '', outcome]): ReportedTest => {
    const names = documented ? [path.replace(/ ?\(line \d+\)$/, '')] : path.split('::');
    const status = STATUSES[outcome as keyof typeof STATUSES];
    return { suites: [target, ...names.slice(0, -1)], name: names.at(-1) ?? '', status, message: messages.get(path) };
  });
  const counts = readCargo(text, () => '')?.counts;
  if (counts && counts.passed + counts.failed + counts.skipped !== tests.length) throw new Error('Lines were mixed.');
  if (counts) return tests;
  // It crashed, or has a harness of its own and so counts as one test.
  const [crash] = captures(text, /^ *(process didn't exit successfully.*)$/gm);
  return [...tests, { suites: [], name: target, status: crash ? 'failed' : 'passed', message: crash }];
}

function cargoResults({ reports }: FinishedGate): ReportedTest[] | null {
  const runs = reports('cargo').map(plainText);
  const tests = runs.flatMap((text) => {
    const [build = '', ...binaries] = text.split(/^(?= +(?:Running .* \(.*\)|Doc-tests \S+)$)/m);
    const message = build.slice(Math.max(0, build.search(/^error/m)));
    const crates = new Set(captures(build, /^error: could not compile `([^`]+)`/gm));
    return [
      ...[...crates].map((name): ReportedTest => ({ suites: [], name, status: 'unloadable', message })),
      ...binaries.flatMap(testsOfBinary),
    ];
  });
  return tests.length > 0 ? tests : null;
}

/** `--no-fail-fast` makes it report every test, which counting needs. */
function detectCargo(root: string): DetectedGate | null {
  if (!hasFile(root, 'Cargo.toml')) return null;
  const all = /^\[workspace\]/m.test(readProjectFile(root, 'Cargo.toml')) ? ' --workspace' : '';
  return { gate: `cargo test${all} --no-fail-fast`, setup: null, source: 'Cargo.toml' };
}

export const cargo: TestRunner = {
  command: /^cargo (?:\S+ ){0,3}(?:t|test\S*|nextest|check)(?: |$)/,
  results: cargoResults,
  spell: ({ name, suites }) => [...suites.slice(1), name].join('::'),
  shims: { cargo: SHIM },
  read: readCargo,
  settings: /^(?:Cargo|nextest)\.toml$/,
  detect: detectCargo,
  programs: ['cargo'],
  // The user's Cargo config may name a folder that all builds share.
  variables: (root) => (hasFile(root, 'Cargo.toml') ? { CARGO_TARGET_DIR: join(root, 'target') } : null),
};
