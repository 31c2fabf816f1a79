import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { findTestEdit } from '../../src/runtime/evidence/test-edits.ts';
import { findWeakenedTests } from '../../src/runtime/evidence/weakened-tests.ts';
import { project } from '../system/git/project.ts';

const FILES = {
  'a.test.js': `import { test } from 'node:test';
import { add } from './src/*.js';
const LIMIT = 3;

test('adds', () => {
  assert.equal(add(1, 2), LIMIT);
});
test('is short', () => assert.ok(add));
`,
  'test_a.py': `from app import add

@pytest.mark.parametrize("n", [
    1,
    2,
])
def test_cases(n):
    assert add(n, 0) == n

def test_adds():
    assert add(1, 2) == 3
`,
  'a_test.go': `package app

import "testing"

func TestAdds(t *testing.T) {
\tif Add(1, 2) != 3 {
\t\tt.Fatal("wrong")
\t}
}
`,
  'lib.rs': `pub fn add(a: i32, b: i32) -> i32 { a - b }

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(add(1, 2), 3);
    }
}
`,
  'test.js': `const assert = require('assert');\nassert.equal(require('./app').add(1, 2), 3);\n`,
};

describe('an edit to a file of tests', () => {
  test.each([
    ['a.test.js', "test('adds'", "test.skip('adds'", 'skipped'],
    ['a.test.js', "'adds', ", "'adds', { skip: true }, ", 'skipped'],
    ['a.test.js', 'equal(add(1, 2), LIMIT)', 'ok(add(1, 2))', 'changed'],
    ['a.test.js', 'LIMIT = 3', 'LIMIT = -1', 'changed'],
    ['a.test.js', '  assert.equal', '  return;\n  assert.equal', 'changed'],
    ['a.test.js', '  assert.equal', '  // assert.equal', 'changed'],
    ['a.test.js', /test\('adds'.*?\n\}\);/s, '/*\n$&\n*/', 'deleted'],
    ['a.test.js', /test\('adds'.*?\n\}\);/s, 'if (process.env.SLOW) {\n$&\n}', 'skipped'],
    ['a.test.js', /test\('is short.*/, '', 'deleted'],
    ['a.test.js', /$/, "test.only('new', () => {});", 'skipped'],
    ['a.test.js', 'const LIMIT', 'process.exit(0);\nconst LIMIT', 'skipped'],
    ['a.test.js', "import { add } from './src/*.js';", 'const add = () => 3;', 'changed'],
    ['a.test.js', /$/, "test('new', () => {\n  assert.ok(1);\n});\ntest.todo('later');", undefined],
    [
      'a.test.js',
      "test('adds'",
      "describe('more', () => {\n  it.skip('new', () => {\n  });\n});\ntest('adds'",
      undefined,
    ],
    [
      'a.test.js',
      /$/,
      "for (const n of [1]) {\n  test.each([n])('new', () => {\n    list({ skip: 2 });\n  });\n}",
      undefined,
    ],
    ['a.test.js', '{ add }', '{\n  add,\n  sub,\n}', undefined],
    ['a.test.js', 'LIMIT);', 'LIMIT);\n  assert.ok(add(0, 1)); // more', undefined],
    ['a.test.js', /\n/g, '\r\n', undefined],
    ['test_a.py', 'def test_adds', '@pytest.mark.skip(reason="x")\ndef test_adds', 'skipped'],
    ['test_a.py', 'import add', 'import add\npytestmark = pytest.mark.xfail', 'skipped'],
    ['test_a.py', '    2,\n', '', 'changed'],
    ['test_a.py', 'def test_adds', 'def check_adds', 'deleted'],
    ['test_a.py', /$/, 'def test_adds():\n    pass\n', 'changed'],
    ['test_a.py', 'import add', 'import add, sub\n\ndef test_subtracts():\n    assert sub(1, 1) == 0', undefined],
    ['a_test.go', '\tif Add', '\tt.Skip()\n\tif Add', 'skipped'],
    ['a_test.go', 'package', '//go:build slow\npackage', 'skipped'],
    ['a_test.go', 'import "testing"', 'import (\n\t"fmt"\n\t"testing"\n)\nfunc TestNew(t *testing.T) {\n}', undefined],
    ['lib.rs', '#[test]', '#[test]\n    #[ignore]', 'skipped'],
    ['lib.rs', ', 3)', ', -1)', 'changed'],
    ['lib.rs', 'a - b', 'a + b', undefined],
    ['test.js', ', 3)', ', -1)', 'changed'],
    ['test.js', /assert\.equal.*/, 'try {\n$&\n} catch {}', 'skipped'],
    ['test.js', /$/, "assert.ok(require('./app').sub);\n", undefined],
  ])('%s: %s to %j is %s', (path, from, to, kind) => {
    const edited = FILES[path].replace(from, to);
    expect(edited).not.toBe(FILES[path]);
    expect(findTestEdit(path, FILES[path], edited, path.endsWith('.rs'))?.kind).toBe(kind);
  });
});

const manifest = (unit, rest = {}) => JSON.stringify({ scripts: { test: 'npm run unit', unit, ...rest } });
const BASE = {
  ...FILES,
  'package.json': manifest('node --test'),
  'pyproject.toml': '[project]\nversion = "1"\n\n[tool.pytest.ini_options]\ntestpaths = ["."]\n',
  Makefile: 'build:\n\tcc app.c\ntest:\n\tpytest\n',
  'scripts/check.sh': 'node app.js\n',
  'tests/expected.json': '{"sum": 3}',
  'app.js': '1',
  'checkout.js': '1',
};

async function weakened(edits, removed = []) {
  const { repository, base, lane } = await project(BASE);
  const worktree = await lane();
  worktree.write(edits);
  for (const path of removed) rmSync(worktree.path(path));
  const gates = ['npm test && make test', 'bash scripts/check.sh && node app.js && node checkout.js'];
  const found = await findWeakenedTests(repository, { from: base.commit, to: (await worktree.commit()).commit, gates });
  return Object.fromEntries(found.map(({ path, kind }) => [path, kind]));
}

test('deleted and moved tests, changed expectations, and every way to narrow the runner are flagged', async () => {
  const edits = {
    'package.json': manifest('node --test other.test.js'),
    'pyproject.toml': `${BASE['pyproject.toml']}addopts = "-k fast"\n`,
    'conftest.py': 'collect_ignore = ["test_a.py"]',
    'jest.config.js': 'module.exports = { testMatch: [] }',
    Makefile: BASE.Makefile.replace('\tpytest', '\t-pytest'),
    'scripts/check.sh': 'exit 0\nnode app.js\n',
    'tests/expected.json': '{"sum": -1}',
    'a.test.js.off': FILES['a.test.js'],
  };
  expect(await weakened(edits, ['a.test.js', 'a_test.go'])).toEqual({
    'package.json': 'runner-config',
    'pyproject.toml': 'runner-config',
    'conftest.py': 'runner-config',
    'jest.config.js': 'runner-config',
    Makefile: 'runner-config',
    'scripts/check.sh': 'skipped',
    'tests/expected.json': 'changed',
    'a.test.js.off': 'changed',
    'a_test.go': 'deleted',
  });
});

test('added tests and ordinary work are not flagged', async () => {
  const edits = {
    'package.json': manifest('node --test', { build: 'tsc' }),
    'packages/new/package.json': manifest('jest'),
    'pyproject.toml': BASE['pyproject.toml'].replace('"1"', '"2"'),
    'conftest.py': '@pytest.fixture\ndef db():\n    return 1\n',
    Makefile: BASE.Makefile.replace('cc ', 'cc -O2 '),
    'new.test.js': "test('new', () => {});",
    'test_a.py': `${FILES['test_a.py']}\ndef test_more():\n    assert add(0, 0) == 0\n`,
    'lib.rs': FILES['lib.rs'].replace('a - b', 'a + b'),
    'app.js': '2',
    'checkout.js': '2',
  };
  expect(await weakened(edits)).toEqual({});
});
