import {
  captures,
  countSummaries,
  fromHook,
  NO_TESTS,
  type OutputReader,
  type TestRunner,
  withoutFile,
} from './runner.ts';

const readVitest: OutputReader = (output) => {
  const summaries = captures(output, /^ +Tests {2}(\d+ \w+.*|no tests)$/gm);
  if (summaries.length === 0) return /^No test files found, exiting/m.test(output) ? NO_TESTS : null;
  const failing = captures(output, /^ FAIL {2}(.+)$/gm).map((name) => name.replace(/ \[ [^[]+ \]$/, ''));
  return { counts: countSummaries(summaries), failing };
};

const readJest: OutputReader = (output) => {
  const summaries = captures(output, /^Tests: +((?:\d+ \w+, )*\d+ total)$/gm);
  if (summaries.length === 0) return /^No tests found(?:, exiting| related to)/m.test(output) ? NO_TESTS : null;
  const failing = new Set<string>();
  let file = '';
  for (const [, header, name] of output.matchAll(/^ ?(?:FAIL|PASS) +(\S+)|^ {2}● (.+)$/gm)) {
    if (header) file = header;
    else if (name !== 'Console') failing.add(`${file} › ${name}`);
  }
  const counts = countSummaries(summaries);
  return { counts, failing: /^Test Suites: .*failed/m.test(output) ? [...failing] : [] };
};

const readMocha: OutputReader = (output) => {
  const summaries = captures(output, /^ {2}(\d+ passing \(\w+\)(?:\n {2}\d+ (?:pending|failing))*)$/gm);
  if (summaries.length === 0) return null;
  const details = output
    .split(/^ {2}\d+ failing$/m)
    .slice(1)
    .join('\n');
  const failing = captures(details, /^ {2}\d+\) ((?:.+\n){0,8}?.+):$/gm).map((name) => name.replace(/\n +/g, ' > '));
  return { counts: countSummaries(summaries), failing };
};

export const vitest: TestRunner = {
  command: /^vitest(?: (?!--version)|$)/,
  results: fromHook('vitest'),
  spell: null,
  shims: null,
  read: readVitest,
  settings: /^vite(?:st)?\.(?:config|workspace|setup)\.\w+$/,
  detect: null,
  programs: [],
  variables: null,
};

export const jest: TestRunner = {
  command: /^jest(?: (?!--version)|$)/,
  results: fromHook('jest'),
  spell: ({ file, suites, name }) => [file, ...suites, name].join(' › '),
  shims: null,
  read: readJest,
  settings: /^jest\.(?:config|setup)\.\w+$/,
  detect: null,
  programs: [],
  variables: null,
};

export const mocha: TestRunner = {
  command: /^mocha(?: (?!--version)|$)/,
  results: fromHook('mocha'),
  spell: withoutFile,
  shims: null,
  read: readMocha,
  settings: /^\.mocharc\.\w+$/,
  detect: null,
  programs: [],
  variables: null,
};

export const ava: TestRunner = {
  command: /^ava(?: (?!--version)|$)/,
  results: fromHook('ava'),
  spell: null,
  shims: null,
  read: null,
  settings: /^ava\.config\.\w+$/,
  detect: null,
  programs: [],
  variables: null,
};
