import { quoteText } from '../base/text/quote.ts';
import { readTestSource, type TestCase } from './test-source.ts';

export interface TestEdit {
  readonly kind: 'deleted' | 'skipped' | 'changed';
  readonly detail: string;
}

const SKIPS =
  /\b(?:it|test|describe|suite|t|this|ctx|context|mark|pytest|unittest)\.(?:skip|todo|fails|failing|skipIf|runIf)\b|^(?:it|test|describe|suite)\b.*\b(?:skip|todo): ?(?!false)|^x(?:it|test|describe)\b|\b(?:skip(?:if|If|Unless|Test)|importorskip|xfail|expectedFailure)\b|\.Skip(?:f|Now)?\(|#\[(?:ignore|should_panic)|@(?:Disabled|Ignore)|__test__ ?= ?False|^\/\/(?:go:build| \+build)|^#!?\[cfg\((?!test\))/;
/** Wherever these stand in a file, they can keep its other tests from running or from failing. */
const SILENCES_OTHERS =
  /\b(?:it|test|describe|suite)\.only\b|^f(?:it|describe)\(|\b(?:process|sys|os)\._?[eE]xit\(0?\)|^exit 0|process\.exitCode ?= ?0|['"]uncaughtException|^(?:assert|expect)(?:\.\w+)? ?= |^(?:vi|jest)\.mock\(|^return;?$|^if ?\(?(?:false|False|0)\b/;
const ASSERTION = /^(?!.*\breturn\b)(?:await )?(?:assert|expect\(|self\.assert|t\.assert|require\.)/;
const MAY_NOT_RUN = /^(?:if|try|while|with|function|def)\b/;
const SUITE = /^(?:describe|suite|class Test)/;

/** Lines up the old lines with the new in order. `missing` is the first old line that is gone. */
function align(before: readonly string[], after: readonly string[]): { missing?: string; added: string[] } {
  let found = 0;
  const bare = (line: string | undefined): string | undefined => line?.replace(/[,;]$/, '');
  const added = after.filter((line) => {
    const kept = bare(line) === bare(before[found]);
    if (kept) found++;
    return !kept;
  });
  return { missing: before[found], added };
}

function compareTest(before: TestCase, candidates: readonly TestCase[]): TestEdit | null {
  const name = `the test ${quoteText(before.name)}`;
  if (candidates.length === 0) return { kind: 'deleted', detail: `${name} was deleted` };
  const differences = candidates.map(({ lines }) => align(before.lines, lines));
  if (differences.some(({ missing, added }) => !missing && added.every((line) => ASSERTION.test(line)))) return null;
  const skips = (test: TestCase): number => test.lines.filter((line) => SKIPS.test(line)).length;
  return candidates.some((test) => skips(test) > skips(before))
    ? { kind: 'skipped', detail: `${name} is now skipped` }
    : { kind: 'changed', detail: `${name} was changed` };
}

function byName(tests: readonly TestCase[]): Map<string, TestCase[]> {
  const groups = new Map<string, TestCase[]>();
  for (const test of tests) groups.set(test.name, [...(groups.get(test.name) ?? []), test]);
  return groups;
}

/**
 * The first way in which an edit touched the tests that were there. New tests, assertions, helpers, imports and
 * comments are no such edit. With `testsOnly`, the code around the tests is the product's own and may change.
 */
export function findTestEdit(path: string, oldText: string, newText: string, testsOnly: boolean): TestEdit | null {
  const [before, after] = [readTestSource(path, oldText), readTestSource(path, newText)];
  const [oldTests, newTests] = [byName(before.tests), byName(after.tests)];
  for (const test of before.tests) {
    const edit = compareTest(test, newTests.get(test.name) ?? []);
    if (edit) return edit;
    // In Python, a later function of the same name replaces the earlier.
    const repeated = (newTests.get(test.name)?.length ?? 0) > (oldTests.get(test.name)?.length ?? 0);
    if (repeated && path.endsWith('.py') && test.lines.some((line) => /def test\w*\((?!self)/.test(line))) {
      return { kind: 'changed', detail: `the test ${quoteText(test.name)} is defined again` };
    }
  }
  if (testsOnly) return null;

  const { missing, added } = align(before.rest, after.rest);
  const unchanged = new Set([...before.rest, ...before.tests.flatMap(({ lines }) => lines)]);
  const inNewTests = after.tests.flatMap(({ lines }) => lines).filter((line) => !line.startsWith('return'));
  const skip =
    added.find((line) => !unchanged.has(line) && SKIPS.test(line)) ??
    [...added, ...inNewTests].find((line) => !unchanged.has(line) && SILENCES_OTHERS.test(line));
  if (skip) return { kind: 'skipped', detail: `the new line ${quoteText(skip)} can keep tests from running` };
  if (missing) return { kind: 'changed', detail: `the line ${quoteText(missing)} was changed or removed` };
  const lostImport = before.imported.find((name) => !after.imported.includes(name));
  if (lostImport) return { kind: 'changed', detail: `it no longer imports ${quoteText(lostImport)}` };

  const checks = new Set([
    ...before.tests.map(({ lines }) => lines[0]),
    ...before.rest.filter((line) => ASSERTION.test(line) || SUITE.test(line)),
  ]);
  const wrapper = after.openers.find(
    ({ line, next }) => MAY_NOT_RUN.test(line) && !unchanged.has(line) && checks.has(next),
  );
  return wrapper ? { kind: 'skipped', detail: `its checks now stand inside ${quoteText(wrapper.line)}` } : null;
}
