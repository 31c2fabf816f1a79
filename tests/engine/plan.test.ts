import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { packagePath } from '../../src/runtime/base/paths.ts';
import { parsePlan, readPlan } from '../../src/runtime/engine/plan/read-plan.ts';
import { planJsonSchema } from '../../src/runtime/engine/plan/schema.ts';
import { project } from './support.ts';

const SAMPLE = packagePath('tests', 'fixtures', 'runs', 'plan.yaml');
const withNodes = (...lines) => `goal: g\nnodes:\n${lines.map((line) => `  - ${line}\n`).join('')}`;
const fields = ({ locate, file, ...plan }) => plan;

test.each([
  [
    withNodes('{id: a, run: x, needs: [b]}', '{id: b, run: x, needs: [a]}'),
    /^p:3:\d+: nodes\[0\]\.needs: .*cycle: a → b → a/,
  ],
  [withNodes('{id: a, run: x, needs: [a]}'), /cycle: a → a/],
  [withNodes('{id: build, run: x}', '{id: b, run: x, needs: [biuld]}'), /^p:4:.*unknown node\. Did you mean "build"/],
  [withNodes('{id: a, run: x}', '{id: a, run: y}'), /^p:4:.*duplicate id "a"/],
  [withNodes('{id: a, run: x, write: [a]}'), /nodes\[0\]\.write: unknown key\. Did you mean "writes"/],
  [withNodes('{id: a, run: x, writes: [src/../../up]}'), /nodes\[0\]\.writes\[0\]/],
  [withNodes('{id: a, run: x, writes: [/etc/**]}'), /nodes\[0\]\.writes\[0\]/],
  [withNodes('{id: a, run: x, prompt: y}'), /both prompt and run/],
  [withNodes('{id: a}'), /neither prompt nor run/],
  [withNodes('{id: a, run: x, model: m}'), /model: means nothing/],
  [withNodes('{id: a, prompt: x, category: quik}'), /nodes\[0\]\.category: .*quick/],
  [withNodes('{id: ../a, run: x}'), /nodes\[0\]\.id/],
  [withNodes('{id: a, run: x, requires: 2}'), /requires 2 of its 0 needs/],
  [withNodes('{id: a, run: " "}'), /run: is empty/],
  [withNodes('{run: x}'), /id: is missing/],
  [`copy: [../.env]\n${withNodes('{id: a, run: x}')}`, /copy\[0\]/],
  [`limits: {paralel: 2}\n${withNodes('{id: a, run: x}')}`, /Did you mean "parallel"/],
  [`limits: {parallel: 0}\n${withNodes('{id: a, run: x}')}`, /limits\.parallel/],
  ['goal: g\nnodes: []', /needs a node/],
  ['', /not a plan/],
])('a faulty plan is refused with its place: %#', (text, message) => {
  expect(() => parsePlan(text, 'p')).toThrow(message);
});

test('a refused plan exits 2 and creates nothing', async () => {
  const box = project();
  const many = Array.from({ length: 5001 }, (_, index) => ({ id: `n${index}`, run: 'true' }));
  const refusals = await Promise.all(
    [
      box.plan({ nodes: [{ id: 'a', run: 'true', needs: ['a'] }] }),
      box.plan({ nodes: many }),
      box.plan({ nodes: [{ id: 'a', run: 'x'.repeat(3_000_000) }] }),
      box.outside('absent.yaml'),
    ].map((path) => box.omh(['run', path, '--yes'])),
  );
  expect(refusals.map(({ exitCode, stderr }) => [exitCode, stderr])).toEqual(
    [/plan-1.json:1:\d+.*cycle/, /limit is 5000 nodes/, /limit is 2097152/, /no plan at/].map((cause) => [
      2,
      expect.stringMatching(cause),
    ]),
  );
  expect([existsSync(box.omhHome), box.git('for-each-ref').split('\n').length]).toEqual([false, 1]);
});

test('a plan reads the same however it was saved', () => {
  const box = project(null);
  const text = readFileSync(SAMPLE, 'utf8');
  const clean = fields(readPlan(SAMPLE));
  expect(clean.nodes.map(({ kind }) => kind)).toEqual(['agent', 'command']);
  const saved = {
    'windows.yaml': `\ufeff${text.replaceAll('\n', ' \r\n')}`,
    'utf16.yml': Buffer.from(`\ufeff${text}`, 'utf16le'),
    'marked.yaml': `---\n${text}...\n`,
    'pasted.yaml': `\`\`\`yaml\n${text.replace('goal: ', 'goal:\u00a0').replaceAll('\n  ', '\n\u00a0\u00a0')}\`\`\`\n`,
    'loose.yaml': text
      .replace('[limiter]', 'limiter')
      .replace('    category:', '    model:\n    needs:\n    category:'),
  };
  box.write(saved);
  for (const name of Object.keys(saved)) expect(fields(readPlan(`${box.project}/${name}`)), name).toEqual(clean);
  expect(parsePlan(withNodes('{id: 1, run: true}', '{id: 결제, run: x, needs: [1]}'), 'p').nodes).toMatchObject([
    { id: '1', run: 'true' },
    { needs: ['1'] },
  ]);
});

test('a chain as long as a plan may be is checked without running out of stack', () => {
  const nodes = Array.from({ length: 5000 }, (_, index) => ({
    id: `n${index}`,
    run: 'x',
    needs: [`n${(index + 1) % 5000}`],
  }));
  expect(() => parsePlan(JSON.stringify({ goal: 'g', nodes }), 'p.json')).toThrow(/cycle: n0 → n1 .{0,200}$/);
});

test('the shipped JSON Schema is that of the reader (npx tsx scripts/plan-schema.ts writes it)', () => {
  const shipped = readFileSync(packagePath('data', 'plan.schema.json'), 'utf8');
  expect(shipped).toBe(planJsonSchema());
  const schema = z.fromJSONSchema(JSON.parse(shipped));
  expect(schema.safeParse(parse(readFileSync(SAMPLE, 'utf8'))).success).toBe(true);
  expect(schema.safeParse({ goal: 'g', nodes: [{ id: 'a', run: 'x', write: [] }] }).success).toBe(false);
});
