import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findMaskedExit } from '../../src/runtime/evidence/masked-exit.ts';
import { sandbox } from '../support/test-sandbox.ts';

test.each([
  'pytest || true',
  'pytest||:',
  'pytest; exit 0',
  'pytest || exit 0',
  'pytest 2>&1 || /bin/true # later',
  'node check.js || echo "failed"',
  'npm test\necho done',
  'npm test; echo $?',
  'npm test; npm run lint',
  '(go test ./... || true) && go vet',
  'tsc && { cargo test; true; }',
  'CI=1 npx vitest run &',
  'set +o pipefail; pytest | tee out.log',
  'sh -c "pytest | tee out.log"',
  "bash -c './check || true'",
  'set -e; ./check || true; echo ok',
  'test -f a && echo yes || echo no',
  'exit 1 || true',
  'false; exit 0',
  'npm test || true; exit $?',
  'if npm test; then echo ok; else echo failed; fi',
  '! npm test',
])('%j proves nothing', (gate) => expect(findMaskedExit(gate, '/nowhere')).toMatch(/exits 0 even when/));

test.each([
  'pytest',
  'true',
  'pytest 2>&1 | tee out.log',
  'npm test && echo ok',
  'rm -rf out || true; npm test',
  '(docker stop db || true) && npm test',
  'set -euo pipefail\nnpm test\necho done',
  'npm test || { echo failed; exit 1; }',
  'npm test || exit 1; echo ok',
  'npm test; code=$?; ./cleanup; exit $code',
  'npm test; [ $? -eq 0 ]',
  'npm start & sleep 1; npm test',
  'npm test & pid=$!; wait $pid',
  'if npm test; then exit 0; fi; exit 1',
  'if [ -f a ]; then npm test; fi',
  'for f in a b; do node $f || exit 1; done; echo ok',
  'grep -q "x || true" file',
  'node -e "a || true; process.exit(0)"',
  '[[ -f a || -f b ]]',
  '! grep -r TODO src',
  'python - <<EOF\nimport x; x.check()\ntrue\nEOF',
  'pytest --version; pytest',
  'pip install pytest; pytest',
  'echo "$(date)" >> runs; cat result.txt',
  'tsc && cat dist/index.js',
])('%j can fail', (gate) => expect(findMaskedExit(gate, '/nowhere')).toBeNull());

test.each([
  ['npm test', { test: 'jest || true' }, true],
  ['npm t -- x', { test: 'node check.js; exit 0' }, true],
  ['npm test', { test: 'vitest run | tee out.log' }, true],
  ['yarn ci', { ci: 'npm run -s lint && npm run unit', lint: 'eslint', unit: 'mocha || echo failed' }, true],
  ['npm test', { test: 'npm run unit', unit: 'node check.js || true' }, true],
  ['npm test', { pretest: 'docker stop db || true', test: 'jest', other: 'jest || true' }, false],
  ['npm test', { test: 'npm run clean && jest', clean: 'rimraf out || true' }, false],
  ['npm test', { test: 'npm test' }, false],
])('%s with the scripts %j is masked: %s', (gate, scripts, masked) => {
  const box = sandbox();
  box.write({ 'package.json': JSON.stringify({ scripts }), 'web/package.json': JSON.stringify({ scripts }) });
  expect(findMaskedExit(gate, box.project) !== null).toBe(masked);
  expect(findMaskedExit(`cd web && ${gate}`, box.project)?.includes('web/package.json') ?? false).toBe(masked);
});

test('any text is read to its end without an error', () => {
  const piece = fc.constantFrom(...'( ) { } " \' ` \\ ; & | || $( if fi then <<X X [[ sh -c a'.split(' '), ' ', '\n');
  const text = fc.array(piece, { maxLength: 40 }).map((pieces) => pieces.join(' '));
  fc.assert(
    fc.property(text, (gate) => findMaskedExit(gate, '/nowhere') !== undefined),
    { seed: 3, numRuns: 1000 },
  );
  expect(findMaskedExit('('.repeat(20_000), '/nowhere')).toBeNull();
});

test.each(['nice -n 5', 'timeout -k 5 60', 'npx --yes', 'uv run --frozen', 'sudo -Eu ci env -u A', 'pnpm -F web exec'])(
  'a test runner is seen behind %s',
  (wrapper) => {
    expect(findMaskedExit(`${wrapper} node --test >log; node --check lib.js`, '/nowhere')).toMatch(
      /even when .node --test. fails/,
    );
    expect(findMaskedExit(`${wrapper} node --test >log && node --check lib.js`, '/nowhere')).toBeNull();
  },
);
