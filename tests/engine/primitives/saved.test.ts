import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../../src/runtime/base/paths.ts';
import { parsePlan, readPlan } from '../../../src/runtime/engine/plan/read-plan.ts';
import { savedWorkflows, saveWorkflow } from '../../../src/runtime/workflows/saved.ts';
import { project } from '../support.ts';

const GREET = packagePath('tests', 'fixtures', 'primitives', 'greet.yaml');

test("a saved plan is found beside the repository's, wins over one of its name, and is never overwritten", () => {
  const box = project({
    '.omh/workflows/greet.yml': 'goal: Theirs\nnodes: [{id: a, run: x}]',
    '.omh/workflows/Tidy.json': '{"goal": "Tidy up", "nodes": [{"id": "a", "run": "x"}]}',
    '.omh/workflows/torn.yaml': 'goal: g\nnodes: [{id: a}]',
    '.omh/workflows/notes.txt': 'Not a plan.',
    'src/a.txt': '',
  });
  expect(readFileSync(saveWorkflow('greet', GREET), 'utf8')).toBe(readFileSync(GREET, 'utf8'));
  const found = savedWorkflows(join(box.project, 'src'));
  expect(found.map(({ name, summary }) => [name, summary])).toEqual([
    ['greet', 'Write a greeting'],
    ['tidy', 'Tidy up'],
    ['torn', expect.stringMatching(/^cannot be used: .*torn.yaml:2:/)],
  ]);
  expect(found[1].define('the docs').goal).toBe('Tidy up: the docs');
  expect(() => saveWorkflow('Greet', GREET)).toThrow(/exists/);
  expect(() => saveWorkflow('../up', GREET)).toThrow(/cannot name a workflow/);
  expect(() => saveWorkflow('torn', found[2].path)).toThrow(/neither prompt nor run/);
});

test('parameters come by name or as the rest of the text, and reach commands only as variables', () => {
  const box = project(null);
  saveWorkflow('greet', GREET);
  const [{ define }] = savedWorkflows(box.project);
  expect(define('file="a b.txt" Ada $(id)')).toMatchObject({
    goal: 'Greet Ada $(id)',
    nodes: [
      {
        run: 'echo "Hello, $OMH_PARAM_NAME" > "$OMH_PARAM_FILE"',
        writes: ['a b.txt'],
        vars: { OMH_PARAM_NAME: 'Ada $(id)', OMH_PARAM_FILE: 'a b.txt' },
      },
    ],
  });
  expect(define('name=Ada').nodes[0].writes).toEqual(['hello.txt']);
  expect(() => define('')).toThrow(/"name" has no value/);
  expect(() => define('nmae=Ada')).toThrow(/Did you mean "name"/);
  expect(() => define('name=Ada file=a more')).toThrow(/No parameter is left for "more"/);
  expect(() => define('file=** Ada')).toThrow(/would widen the scope/);
  expect(() => define('file=../a Ada')).toThrow(/outside the repository/);
  expect(() => readPlan(GREET)).toThrow(/greet.yaml:3:3: params\.name: has no value/);
});

test.each([
  ['params: {a: 1}\nnodes: [{id: n, run: "echo {{a}}"}]', /run: \{\{a\}\} is not filled in inside a command/],
  ['params: {a: 1}\ngate: test $OMH_PARAM_A\nnodes: [{id: n, run: x}]', /gate: the plan's gate gets no parameters/],
  ['params: {My-Name: 1}\nnodes: [{id: n, run: x}]', /params\.My-Name: takes small letters/],
])('a parameter is refused where it would not arrive: %#', (text, message) => {
  expect(() => parsePlan(`goal: g\n${text}`, 'p')).toThrow(message);
});

test('a saved workflow is listed, and runs to a verified branch', async () => {
  const box = project();
  await box.omh(['workflows', 'save', 'greet', GREET]);
  expect(await box.json(['workflows'])).toContainEqual(
    expect.objectContaining({ name: 'greet', summary: 'Write a greeting' }),
  );
  const run = await box.json(['ulw', 'greet', 'file=hi.txt', 'Ada', '$(Lovelace)', '--yes']);
  expect(run).toMatchObject({ status: 'verified', stderr: expect.stringContaining('OMH_PARAM_FILE=hi.txt') });
  expect(box.git('show', `${run.branch}:hi.txt`)).toBe('Hello, Ada $(Lovelace)');
});
