import { execSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/runtime/base/paths.ts';
import { laneGuards } from '../../src/runtime/guards/lane.ts';
import { astGrepPlaybook } from '../../src/runtime/guards/results.ts';
import { switchGuard } from '../../src/runtime/guards/switches.ts';
import { sandbox } from '../support/test-sandbox.ts';

const BIN = packagePath('node_modules', '.bin');

test('each pattern finds its code, and not the comment that looks like it', () => {
  const box = sandbox();
  process.env.PATH += delimiter + BIN;
  const withDecoys = (mark: string, lines: string[]) =>
    lines.map((line) => `${line}\n${mark} decoy ${line}\n`).join('');
  box.write({
    'a.ts': withDecoys('//', ["import { a, b } from 'c';", 'fetch(url, {});', 'done && done();', 'one && other();']),
    'a.tsx': withDecoys('//', ['const b = <Button kind="a">Go</Button>;']),
    'a.py': withDecoys('#', ['open(name, "w")', 'class A(B, C): pass']),
    'a.rs': withDecoys('//', ['fn f() { a.b().unwrap(); }']),
    'a.go': `package a\nfunc g() {\n${withDecoys('//', ['if err != nil { return }', 'fmt.Println(1, 2)'])}}\n`,
  });
  const commands = astGrepPlaybook()?.match(/^ast-grep .*/gm) ?? [];
  const found = commands.map((command) => {
    const matches = JSON.parse(execSync(`${command} --json`, { cwd: box.project, encoding: 'utf8' }));
    return matches.map(({ text, replacement }: Record<string, string>) => replacement ?? text).join(' | ');
  });
  expect(found).toEqual([
    'fetch(url, {})',
    'open(name, "w")',
    'a.b().unwrap()',
    "import { a, b } from 'c';",
    '<Button kind="a">Go</Button>',
    'class A(B, C): pass',
    'if err != nil { return }',
    'fmt.Println(1, 2)',
    'done?.()',
  ]);
});

test('a lane is told of ast-grep only when it is installed, switched on, and the lane has a shell', () => {
  const { project: cwd } = sandbox();
  const prompt = (access: 'read' | 'write') =>
    laneGuards({ owner: 'codex', workplace: { cwd, access }, gate: null }).prompt;
  process.env.PATH = cwd;
  expect(prompt('write')).toBe('');
  process.env.PATH = BIN;
  expect(prompt('write')).toContain('Use grep');
  expect(Buffer.byteLength(prompt('write'))).toBeLessThanOrEqual(500);
  expect(prompt('read')).toBe('');
  switchGuard('ast-grep', false);
  expect(prompt('write')).toBe('');
});
