import fc from 'fast-check';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/runtime/base/paths.ts';
import { cheapestCut } from '../../src/runtime/codemap/analysis/cut.ts';
import { findCycles, linksWithin, outgoing, search } from '../../src/runtime/codemap/analysis/cycles.ts';
import { compareGraphs } from '../../src/runtime/codemap/compare.ts';
import { mapCode } from '../../src/runtime/codemap/map-code.ts';
import { arrows, emptyFiles, mapOf } from './support.ts';

const node = fc.constantFrom(...'abcdefgh');
const graphs = fc.uniqueArray(
  fc.record({ from: node, to: node, cost: fc.integer({ min: 1, max: 9 }) }).filter(({ from, to }) => from !== to),
  { selector: ({ from, to }) => from + to, maxLength: 24, size: 'max' },
);

test('two files share a cycle exactly when each reaches the other', () => {
  const property = fc.property(graphs, node, node, (links, a, b) => {
    const reaches = (from, to) => search(outgoing(links), from).has(to);
    const together = findCycles(links).some((cycle) => cycle.includes(a) && cycle.includes(b));
    return a === b || together === (reaches(a, b) && reaches(b, a));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a cut ends its cycle and holds no import that could stay', () => {
  const property = fc.property(graphs, (links) => {
    for (const inside of linksWithin(findCycles(links), links)) {
      const cut = cheapestCut(inside, ({ cost }) => cost);
      const kept = inside.filter((link) => !cut.includes(link));
      expect(findCycles(kept)).toEqual([]);
      for (const link of cut) expect(findCycles([...kept, link])).not.toEqual([]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a ring deeper than the call stack is cut at its cheapest link', () => {
  const ring = Array.from({ length: 30_000 }, (_, at) => ({ from: `${at}`, to: `${(at + 1) % 30_000}` }));
  expect(findCycles(ring)[0]).toHaveLength(30_000);
  expect(cheapestCut(ring, ({ from }) => (from === '777' ? 1 : 2))).toEqual([{ from: '777', to: '778' }]);
});

const TANGLED = {
  'a.ts': `import { x, y } from './c';`,
  'c.ts': `import { x, y, z } from './b';`,
  'b.ts': `\nimport { x } from './a';`,
  'types/p.ts': `import type { Q } from './q';`,
  'types/q.ts': `import { p } from './p';`,
  'ui/view.ts': `import { a, b } from '../db/rows';`,
  'db/save.ts': `import { c } from '../ui/toast';`,
  'long.ts': ';\n'.repeat(2000),
  ...emptyFiles('ui/toast.ts', 'db/rows.ts'),
};

test('findings are ranked, each with its files and the cheapest imports to cut', async () => {
  const { cycles, findings } = await mapOf(TANGLED);
  expect(cycles).toEqual([
    ['a.ts', 'c.ts', 'b.ts'],
    ['types/p.ts', 'types/q.ts'],
  ]);
  expect(findings.map(({ kind, severity, cut }) => [kind, severity, arrows(cut)])).toEqual([
    ['cycle', 'high', ['b.ts > a.ts']],
    ['cycle', 'medium', ['types/p.ts > types/q.ts']],
    ['package-cycle', 'medium', ['db/save.ts > ui/toast.ts']],
    ['large-file', 'low', []],
  ]);
  expect(findings[0]).toMatchObject({ files: cycles[0], loop: ['b.ts', 'a.ts', 'c.ts'], cut: [{ line: 2, names: 1 }] });
});

test('the part of a cycle that runs at load is a finding of its own, and comes first', async () => {
  const { findings } = await mapOf({ 'a.py': 'import b', 'b.py': 'import a\ndef f(): import c', 'c.py': 'import a' });
  expect(findings.map(({ kind, files }) => [kind, files])).toEqual([
    ['load-cycle', ['a.py', 'b.py']],
    ['cycle', ['a.py', 'b.py', 'c.py']],
  ]);
});

test('a hub and a wide importer are found, and a file of re-exports is not', async () => {
  const names = Array.from({ length: 25 }, (_, index) => `m${index}`);
  const all = (verb) => names.map((name) => `${verb} './${name}';`).join('\n');
  const { findings } = await mapOf({
    ...Object.fromEntries(
      names.flatMap((name) => [
        [`${name}.ts`, ''],
        [`use-${name}.ts`, `import './hub';`],
      ]),
    ),
    'hub.ts': all('import'),
    'wide.ts': all('import'),
    'index.ts': all('export * from'),
  });
  expect(findings.map(({ kind, files }) => `${kind} ${files}`)).toEqual(['hub hub.ts', 'fan-out wide.ts']);
});

test('a comparison says what went, what came and what merely stopped parsing', async () => {
  const before = await mapOf(TANGLED);
  const after = await mapOf({ ...TANGLED, 'b.ts': `import { x } from './x';`, 'x.ts': '', 'types/q.ts': '((' });
  expect(compareGraphs(before, after)).toMatchObject({
    before: { cycles: 2, filesInCycles: 5 },
    after: { cycles: 0, filesInCycles: 0 },
    modules: { added: ['x.ts'], removed: [] },
    edges: { added: [{ from: 'b.ts', to: 'x.ts' }] },
    cycles: { added: [], removed: before.cycles },
    findings: { added: [], removed: before.findings.slice(0, 2) },
    skipped: { added: ['types/q.ts'], removed: [] },
  });
});

test('omh itself has no cycle', async () => {
  const map = await mapCode(packagePath(), { exclude: ['tests/fixtures', 'skills'] });
  expect(arrows(map.edges)).toContain('src/cli/commands/codemap/uml.ts > src/runtime/codemap/map-code.ts');
  expect(map).toMatchObject({ cycles: [], skipped: [] });
});
