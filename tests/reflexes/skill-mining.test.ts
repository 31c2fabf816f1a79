import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openLibrary } from '../../src/runtime/knowledge/skills/library.ts';
import { dream } from '../../src/runtime/reflexes/dream/dream.ts';
import { findWays } from '../../src/runtime/reflexes/skill-mining/ways.ts';
import { habits } from './support.ts';

test('three verified runs of one kind become a complete draft, which is a skill only after the yes', async () => {
  const { box, queue } = habits();
  box.commit({ 'check.sh': 'ls routes/*.js\n' });
  await box.model(({ prompt, step }) => {
    const path = `routes/${/endpoint for (\w+)/.exec(prompt)?.[1]}.js`;
    return step === 0 ? { tools: [{ name: 'write_file', args: { path, content: '1;\n' } }] } : { text: 'Done.' };
  });
  const runs = ['users', 'orders', 'carts'].map((name) =>
    box.omh([
      'coding',
      'run',
      '--owner',
      'hermes',
      '--goal',
      `Add an endpoint for ${name}`,
      '--gate',
      'bash check.sh',
      '--yes',
    ]),
  );
  for (const { exitCode, stderr } of await Promise.all(runs)) expect(exitCode, stderr).toBe(0);

  const [draft, ...others] = dream(queue, box.project).proposed;
  expect([draft?.kind, others]).toEqual(['skill', []]);
  expect(dream(queue, box.project).proposed).toEqual([]);
  expect(existsSync(join(box.hermesHome, 'skills', 'endpoint-project'))).toBe(false);

  expect((await box.omh(['memory', 'approve', draft?.id ?? ''])).exitCode).toBe(0);
  const { body } = openLibrary(box.project).get('endpoint-project');
  expect(body).toMatch(
    /## When to use[\s\S]*for orders[\s\S]*## Steps[\s\S]*`routes\/\*\.js`[\s\S]*## Verify\n\nRun `bash check.sh`/,
  );
});

test('unrelated goals, scattered files, another gate or one goal tried again make no way of working', () => {
  const work = (goal, file, gate = 'npm test') => ({
    run: goal,
    project: '/p',
    goal,
    gate,
    files: [file],
    setup: null,
    steps: [],
    stumbles: [],
  });
  const two = [work('Add endpoint one', 'api/a.ts'), work('Add endpoint two', 'api/b.ts')];
  expect(findWays([...two, work('Add endpoint six', 'api/c.ts')])).toHaveLength(1);
  const thirds = [
    work('Add logging', 'api/c.ts'),
    work('Drop endpoint docs', 'docs/a.md'),
    work('Add endpoint one', 'api/a.ts'),
  ];
  for (const third of [...thirds, work('Add endpoint six', 'api/c.ts', 'make')])
    expect(findWays([...two, third])).toEqual([]);
});
