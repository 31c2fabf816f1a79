import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isRunnerSettings, readTestOutput, startsTests } from '../../src/runtime/evidence/runners/table.ts';

// Recorded from the real tools on one suite: two tests pass, "divides" fails and one is skipped.
const FOLDER = 'tests/fixtures/test-output';
const recorded = (name) => readFileSync(`${FOLDER}/${name}.txt`, 'utf8').replaceAll('/project/', '');
const sources = { 'math.test.js': 'require("node:test"); assert.ok(1)', 'plain.test.js': 'assert.ok(true)' };
const read = (output) => readTestOutput(output, (path) => sources[path] ?? '');

const EXPECTED = {
  'node20-tap-mixed': [[2, 1, 1], 'math > divides'],
  'node24-tap-mixed': [[2, 1, 1], 'math > divides'],
  'node20-spec-mixed': [[2, 1, 1], 'divides'],
  'node24-spec-mixed': [[2, 1, 1], 'divides'],
  'node20-tap-filtered': [[0, 0, 4]],
  'node20-spec-filtered': [[0, 0, 4]],
  'node24-tap-filtered': [[0, 0, 0]],
  'node24-spec-filtered': [[0, 0, 0]],
  'node20-tap-plain-script': [[1, 0, 0]],
  'node20-tap-broken': [[0, 1, 0], 'broken.js'],
  'vitest-mixed': [[2, 1, 1], 'math.test.js > math > divides'],
  'vitest-filtered': [[0, 0, 4]],
  'vitest-no-files': [[0, 0, 0]],
  'jest-mixed': [[2, 1, 1], './math.test.js › math › divides'],
  'jest-passing': [[2, 0, 2]],
  'jest-filtered': [[0, 0, 4]],
  'jest-no-files': [[0, 0, 0]],
  'mocha-mixed': [[2, 1, 1], 'math > divides'],
  'mocha-filtered': [[0, 0, 0]],
  'pytest-mixed': [[2, 1, 1], 'test_math.py::test_divides[a - b]'],
  'pytest-quiet-mixed': [[2, 1, 1], 'test_math.py::test_divides[a - b]'],
  'pytest-filtered': [[0, 0, 0]],
  'pytest-skipped': [[0, 0, 1]],
  'pytest-collect-only': [[0, 0, 0]],
  'unittest-mixed': [[2, 1, 1], 'test_divides (units.Math.test_divides)'],
  'unittest-filtered': [[0, 0, 0]],
  'cargo-mixed': [[2, 1, 1], 'tests::divides'],
  'cargo-quiet-mixed': [[2, 1, 1], 'tests::divides'],
  'cargo-filtered': [[0, 0, 0]],
  'go-verbose-mixed': [[2, 1, 1], 'example.com/math TestDivides'],
  'go-json-mixed': [[2, 1, 1], 'example.com/math TestDivides'],
  'go-plain-mixed': [null, 'example.com/math TestDivides'],
  'go-plain-passing': [null],
  'go-filtered': [[0, 0, 0]],
  'go-skipped': [[0, 0, 1]],
  'go-broken': [null, 'example.com/math/empty'],
};

test.each(readdirSync(FOLDER).map((file) => file.replace('.txt', '')))('reads %s', (name) => {
  const [counts, ...failing] = EXPECTED[name];
  const [passed, failed, skipped] = counts ?? [];
  expect(read(recorded(name))).toEqual({ counts: counts && { passed, failed, skipped }, failing });
});

test('several runners add up, and other output has no count', () => {
  const output = ['jest-passing', 'pytest-mixed', 'cargo-filtered', 'jest-passing'].map(recorded).join('');
  expect(read(output).counts).toEqual({ passed: 6, failed: 1, skipped: 5 });
  expect(read('Compiled 12 files. All 40 tests passed!\nFAILED to find a cache\n')).toEqual({
    counts: null,
    failing: [],
  });
});

test('RSpec is known by its command, its settings and its summary', () => {
  expect(
    [
      ['bundle', 'exec', 'rspec'],
      ['ruby', 'check.rb'],
    ].map(startsTests),
  ).toEqual([true, false]);
  expect(['api/.rspec', 'lib/math.rb'].map(isRunnerSettings)).toEqual([true, false]);
  expect(read('No examples found.\n\n0 examples, 0 failures\n').counts).toEqual({ passed: 0, failed: 0, skipped: 0 });
  expect(read('0 examples, 0 failures, 1 error occurred outside of examples\n').counts.failed).toBe(1);
  expect(read('4 examples, 1 failure, 1 pending\n\nrspec ./spec/math_spec.rb:9 # Math divides\n')).toEqual({
    counts: { passed: 2, failed: 1, skipped: 1 },
    failing: ['./spec/math_spec.rb Math divides'],
  });
});
