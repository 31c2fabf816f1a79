import { quoteText } from '../base/text/quote.ts';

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

// Finds tests in source text by their first line and indentation, which works alike in every language read here.

interface TestCase {
  readonly name: string;
  /** With its decorators or attributes, and without comments, blank lines or spacing. */
  readonly lines: readonly string[];
}

interface TestSource {
  readonly tests: readonly TestCase[];
  /** The lines that are in no test, without imports. */
  readonly rest: readonly string[];
  /** Each of those that opens a block, by the first line inside it. */
  readonly openers: readonly { readonly line: string; readonly next: string }[];
  /** The names and modules that its imports mention. */
  readonly imported: readonly string[];
}

const DECLARATION =
  /^(?:await )?(?:\w+\.)?[xf]?(?:it|test)(?:\.\w+)*(?<call>\s*\(\s*(?:(['"`])(?<title>.*?)\2)?)|^(?:async )?def (?<python>test\w*)|^func (?:\([^)]*\) )?(?<go>(?:Test|Example|Fuzz)\w*)/;
const RUST_FUNCTION = /^(?:pub )?(?:async )?fn (\w+)/;
const ATTRIBUTE = /^(?:@|#\[)/;
const IMPORT =
  /^(?:import\s(?:(?:(?!\nimport\s)[\w\s{},*$]){1,4000}from\s*)?['"][^'"\n]*['"]|(?:const|let|var)\s(?:(?!\n(?:const|let|var)\s)[^;=]){1,4000}=\s*require\([^)\n]*\)[\w.]*);?$/gm;
const PLAIN_IMPORT = /^[ \t]*(?:(?:from \S+ )?import (?:\([^()]*\)|[\w., *]+$)|use [\w:](?:(?!\n[ \t]*use )[^;])*;)/gm;
/** Strings come first, so that a `/*` in a glob opens no comment. Go's build tags are not comments. */
const SLASH_COMMENT =
  /("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|\\.)|\/\*[\s\S]*?(?:\*\/|$)|\/\/(?!go:build| \+build).*/g;
const HASH_COMMENT = /("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\\.)|#.*/g;
/** One line for a long string, so that code wrapped in one no longer reads as code. */
const LONG_STRING = /"""[\s\S]*?"""|'''[\s\S]*?'''/g;

function withoutComments(path: string, text: string): string {
  let code = text.replace(/\r\n?/g, '\n');
  if (/\.(?:py|rb|sh|bats)$/.test(path)) {
    code = code.replace(LONG_STRING, (string) => string.replace(/\s+/g, ' ')).replace(HASH_COMMENT, '$1');
  } else if (/\.(?:[cm]?[jt]sx?|go|rs|java|kt|cs|swift|c|cc|cpp|php)$/.test(path))
    code = code.replace(SLASH_COMMENT, '$1');
  return code;
}

const indentOf = (line: string): number => line.length - line.trimStart().length;
const compact = (line: string): string => line.trim().replace(/\s+/g, ' ');

function endOfBlock(lines: readonly string[], start: number): number {
  const indent = indentOf(lines[start] ?? '');
  for (let end = start + 1; end < lines.length; end++) {
    const line = lines[end] ?? '';
    if (indentOf(line) > indent) continue;
    if (indentOf(line) < indent || !/^(?:[})\]]|end$)/.test(line.trim())) return end;
    if (!/[:{(]$/.test(line.trim())) return end + 1;
  }
  return lines.length;
}

export function readTestSource(path: string, text: string): TestSource {
  const code = withoutComments(path, text);
  const imports = [...(code.match(IMPORT) ?? []), ...(code.match(PLAIN_IMPORT) ?? [])].join(' ');
  const imported = imports.replace(/\b(?:import|from|const|let|var|require|type)\b/g, '').match(/[\w@.$/-]+/g) ?? [];
  const lines = code
    .replace(IMPORT, '')
    .replace(PLAIN_IMPORT, '')
    .split('\n')
    .filter((line) => line.trim() !== '');
  const openers: TestSource['openers'][number][] = [];
  const tests: TestCase[] = [];
  const rest: string[] = [];
  for (let at = 0; at < lines.length; ) {
    let head = at;
    while (ATTRIBUTE.test(lines[head]?.trim() ?? '') && head < lines.length - 1) head = endOfBlock(lines, head);
    const line = lines[head]?.trim() ?? '';
    const { title, call, python, go } = DECLARATION.exec(line)?.groups ?? {};
    const isRustTest = lines.slice(at, head).some((attribute) => /#\[(?:\w+::)?(?:rs)?test\b/.test(attribute));
    const name = title ?? (call && line) ?? python ?? go ?? (isRustTest ? RUST_FUNCTION.exec(line)?.[1] : undefined);
    const end = name === undefined ? Math.max(head, at + 1) : endOfBlock(lines, head);
    const block = lines.slice(at, end).map(compact);
    if (name === undefined) rest.push(...block);
    else tests.push({ name, lines: block });
    if (name === undefined && /[{:]$/.test(line))
      openers.push({ line: compact(line), next: compact(lines[end] ?? '') });
    at = end;
  }
  return { tests, rest, openers, imported };
}
