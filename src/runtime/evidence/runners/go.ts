import { captures, hasFile, NO_TESTS, type OutputReader, type TestRunner } from './runner.ts';

/** `go test -json` wraps the text that `-v` prints. */
function unwrapJson(output: string): string {
  return output.replace(/^\{"(?:Time|ImportPath)":.*\n?/gm, (line) => {
    try {
      return JSON.parse(line).Output ?? '';
    } catch {
      return line;
    }
  });
}

const readGo: OutputReader = (raw) => {
  const output = unwrapJson(raw);
  const packages = captures(
    output,
    /^((?:ok|FAIL|\?)[ \t]+\S+[ \t]+(?:[\d.]+s\b|\(cached\)|\[(?:no test files|\w+ failed)\]).*)$/gm,
  );
  if (packages.length === 0) return null;

  const failing: string[] = [];
  let inPackage: string[] = [];
  for (const [, test, failedPackage] of output.matchAll(/^ *--- FAIL: (\S+)|^FAIL[ \t]+(\S+)/gm)) {
    if (test) inPackage.push(` ${test}`);
    else {
      // With no failing test, the package did not build or crashed.
      for (const name of inPackage.length > 0 ? inPackage : ['']) failing.push(failedPackage + name);
      inPackage = [];
    }
  }
  if (packages.every((line) => /\[no test(?: files|s to run)\]/.test(line))) return NO_TESTS;
  if (!/^=== RUN /m.test(output)) return { counts: null, failing };

  // A test with subtests passes even if all of them were skipped, so only the innermost are counted.
  const results = [...output.matchAll(/^ *--- (PASS|FAIL|SKIP): (\S+)/gm)];
  const parents = new Set(results.map(([, , name = '']) => name.slice(0, name.lastIndexOf('/') + 1)));
  const leaves = results.filter(([, , name]) => !parents.has(`${name}/`));
  const count = (verdict: string): number => leaves.filter((leaf) => leaf[1] === verdict).length;
  return { counts: { passed: count('PASS'), failed: count('FAIL'), skipped: count('SKIP') }, failing };
};

export const go: TestRunner = {
  command: /^go (?:\S+ ){0,3}(?:t|test\S*|nextest|check)(?: |$)/,
  results: null,
  spell: null,
  shims: null,
  read: readGo,
  settings: null,
  // `-v` makes it report every test, which counting needs.
  detect: (root) => (hasFile(root, 'go.mod') ? { gate: 'go test -v ./...', setup: null, source: 'go.mod' } : null),
  programs: ['go'],
  variables: null,
};
