import { childOf, readTestCase, testCasesIn } from './junit.ts';
import { type FinishedGate, NO_TESTS, type OutputReader, type ReportedTest, type TestRunner } from './runner.ts';

/** With no tests, ctest leaves a file that has none. Calls that list tests or name their own file pass as they are. */
const SHIM = `if [[ ! " $* " =~ \\ (-N|-S|--show-only|--version|--help|--output-junit|--build-and-test) ]]; then
  if [[ -f $OMH_REPORTS/focus.json ]]; then
    for word; do shift; [[ $word == --stop-on-failure ]] || set -- "$@" "$word"; done
  fi
  set -- --output-junit "$report.ctest" "$@"
fi
export OMH_REPORTS=`;

function ctestResults({ reports }: FinishedGate): ReportedTest[] | null {
  const files = reports('ctest');
  if (files.length === 0) return null;
  return files.flatMap(testCasesIn).map((element): ReportedTest => {
    const test = readTestCase(element);
    const reason = childOf(element, 'skipped')?.attributes.message ?? '';
    if (/^Unable to find|^Required Files Missing/.test(reason))
      return { ...test, status: 'unloadable', message: reason };
    if (element.attributes.status === 'disabled') return { ...test, status: 'skipped' };
    return test.status === 'failed' ? { ...test, message: childOf(element, 'system-out')?.text || test.message } : test;
  });
}

/** The `test` target of a generated Makefile calls ctest by its full path, past the shim. */
const readCtest: OutputReader = (output) => {
  const lines = [...output.matchAll(/^ *\d+\/\d+ Test +#\d+: (.+?) \.{2,} *\**(.+?) +[\d.]+ sec$/gm)];
  if (lines.length === 0) return /^No tests were found!!!$/m.test(output) ? NO_TESTS : null;
  const passed = lines.filter(([, , outcome]) => outcome === 'Passed').length;
  const failing = lines.flatMap(([, name = '', outcome = '']) =>
    /^Passed|^Skipped|Disabled/.test(outcome) ? [] : name,
  );
  return { counts: { passed, failed: failing.length, skipped: lines.length - passed - failing.length }, failing };
};

export const ctest: TestRunner = {
  command: /^ctest(?: (?!--version)|$)/,
  results: ctestResults,
  spell: null,
  shims: { ctest: SHIM },
  read: readCtest,
  settings: null,
  detect: null,
  programs: [],
  variables: null,
};
