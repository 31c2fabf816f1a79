import { isAbsolute, relative } from 'node:path';
import { plainText } from '../../base/text/plain-text.ts';
import { maskSecrets } from '../../base/text/secrets.ts';
import { readNamedJunit } from './junit.ts';
import {
  type FinishedGate,
  isRed,
  type ReportedTest,
  type TestReport,
  type TestResult,
  type TestRunner,
} from './runner.ts';
import { addReports, RUNNERS, readText } from './table.ts';

const MAX_MESSAGE_CHARACTERS = 1000;

export interface GateTests extends TestReport {
  readonly tests: readonly TestResult[];
}

/** A report that cannot be read is no report, and the runner's text is read instead. */
function reportedBy({ results }: TestRunner, gate: FinishedGate): readonly ReportedTest[] | null {
  try {
    return results?.(gate) ?? null;
  } catch {
    return null;
  }
}

/** Without the worktree's path, a test has the same name on the base as in a lane. */
function cleaned(tests: readonly ReportedTest[], root: string): ReportedTest[] {
  const names = tests.map(({ suites, name }) => [...suites, name].join('\n')).join('\n');
  const holdSecret = maskSecrets(names) !== names;
  const local = (text: string): string => plainText(text).replaceAll(`file://${root}/`, '').replaceAll(`${root}/`, '');
  const clean = (name: string): string => (holdSecret ? maskSecrets(local(name)) : local(name));
  return tests.map(({ file, suites, name, status, message }) => {
    const path = file && isAbsolute(file) ? relative(root, file) : file;
    return {
      file: path && !path.startsWith('../') ? path : null,
      suites: suites.map(clean),
      name: clean(name || path || ''),
      status,
      message: message && maskSecrets(local(message)).trim().slice(0, MAX_MESSAGE_CHARACTERS),
    };
  });
}

const pathOf = ({ file, suites, name }: ReportedTest): string[] =>
  file && file !== name ? [file, ...suites, name] : [...suites, name];

function summarise(tests: readonly ReportedTest[], spell?: TestRunner['spell']): TestReport {
  const count = (wanted: string): number => tests.filter(({ status }) => status === wanted).length;
  const red = tests.filter(isRed);
  return {
    counts: { passed: count('passed'), failed: red.length, skipped: count('skipped') },
    failing: red.map((test) => (spell && test.name !== test.file ? spell(test) : pathOf(test).join(' > '))),
  };
}

function identify(tests: readonly ReportedTest[]): TestResult[] {
  const seen = new Map<string, number>();
  return tests.map((test) => {
    const { name, file, status, message } = test;
    const id = pathOf(test).join(' > ');
    const count = (seen.get(id) ?? 0) + 1;
    seen.set(id, count);
    return { id: count > 1 ? `${id} #${count}` : id, name, file: file ?? null, status, ...(message && { message }) };
  });
}

/** Each runner is read once: from its own report if it gave one, or else from a named JUnit file, or else from text. */
export function readResults(gate: FinishedGate, junit: readonly string[]): GateTests {
  const heard = RUNNERS.flatMap((runner) => {
    const tests = reportedBy(runner, gate);
    return tests ? [{ runner, tests: cleaned(tests, gate.root) }] : [];
  });
  const known = new Set(heard.flatMap(({ tests }) => tests.map(({ name }) => name)));
  // A JUnit writer may put the suites before a test's name.
  const isKnown = ({ name }: ReportedTest): boolean =>
    name.split(' ').some((_, at, words) => known.has(words.slice(at).join(' ')));
  const files = readNamedJunit(gate, junit);
  const named = files?.map((tests) => cleaned(tests, gate.root)).filter((tests) => !tests.every(isKnown));
  const silent = RUNNERS.filter((runner) => !heard.some((each) => each.runner === runner));
  const texts = named?.length ? [] : readText(silent, gate.output, gate.readSource);
  const printed = texts.flatMap(({ failing }) =>
    failing.map((name) => ({ suites: [], name, status: 'failed' as const })),
  );
  const reports = heard.map(({ runner, tests }) => summarise(tests, runner.spell));
  if (named) reports.push(summarise(named.flat()));
  const tests = [...heard.flatMap((each) => each.tests), ...(named?.flat() ?? []), ...printed];
  return { ...addReports([...reports, ...texts]), tests: identify(tests) };
}
