import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { describeError } from '../../../src/runtime/base/errors.ts';
import { omhCommand, packagePath } from '../../../src/runtime/base/paths.ts';
import { parsePlan } from '../../../src/runtime/engine/plan/read-plan.ts';
import { findCheckout } from '../../../src/runtime/system/git/find-checkout.ts';
import { sandbox } from '../../support/test-sandbox.ts';
import { userFiles } from './user-files.ts';

const MEMORY_CAP = '--max-old-space-size=128';
const REFUSALS = {
  'one byte over': /bytes; the limit is \d+/,
  'a gigabyte': /bytes; the limit is \d+/,
  FIFO: /is not a file/,
  '/dev/zero': /is not a file/,
  folder: /is not a file/,
  'link loop': /cannot be read \(ELOOP\)/,
  'UTF-16 without its mark': /is not UTF-8 text/,
  'UTF-32': /is not UTF-8 text/,
  nesting: /:\d+:\d+: nested deeper than 64/,
  'block nesting': /:\d+:\d+: nested deeper than 64/,
  'alias nesting': /:\d+:\d+: nested deeper than 64/,
  'alias bomb': /:\d+:\d+: its aliases expand/,
  'merge bomb': /:\d+:\d+: its aliases expand/,
  'alias flood': /:\d+:\d+: more than 2000 aliases/,
  'token flood': /:\d+:\d+: more than 300000 YAML tokens/,
  'alias cycle': /:\d+:\d+: \*a stands inside its own anchor/,
};

test('every file that people write is refused past each limit, with the cause, under a memory cap', async () => {
  const box = sandbox();
  const program = [MEMORY_CAP, '--import', 'tsx', 'tests/base/input/try-past-limits.ts'];
  const { stdout } = await execa(process.execPath, program, { cwd: packagePath(), timeout: 120_000 });
  const outcomes = stdout.split('\n').map((line) => JSON.parse(line));
  expect(new Set(outcomes.map(({ name }) => name))).toEqual(new Set(Object.keys(userFiles())));
  expect(outcomes.filter(({ way, refusal }) => !REFUSALS[way].test(refusal))).toEqual([]);

  const [node, ...words] = omhCommand('run', '--goal-file', '-');
  const endless = await execa(node, [MEMORY_CAP, ...words], {
    cwd: box.project,
    inputFile: '/dev/zero',
    reject: false,
  });
  expect(endless).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('stdin holds more than') });
});

const SAVED_AS = {
  'Windows line ends': (text) => text.replaceAll('\n', '\r\n'),
  'a byte order mark': (text) => `\ufeff${text}`,
  'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'no last line end': (text) => text.trimEnd(),
  'blank lines around': (text) => `\n${text}\n\n`,
};

test('each reads the same however it was saved', async () => {
  const box = sandbox();
  const shown = (value) =>
    JSON.stringify(value, (key, each) =>
      key === 'text' || key === 'key' ? undefined : each instanceof Map ? [...each] : each,
    );
  for (const [name, { path, sample, read }] of Object.entries(userFiles())) {
    const text = readFileSync(packagePath('tests', 'fixtures', sample), 'utf8');
    box.write({ [path]: text });
    const expected = shown(await read(path));
    for (const [way, save] of Object.entries(SAVED_AS)) {
      box.write({ [path]: save(text) });
      expect(shown(await read(path)), `${name} with ${way}`).toBe(expected);
    }
  }
});

test.each([
  ['gate: ! grep -q TODO a.txt', /p.yaml:2:\d+: YAML takes a leading ! for a tag/],
  ['copy:\n  - !secret.env', /p.yaml:3:\d+: YAML takes a leading ! for a tag/],
  ['copy: [*.env]', /p.yaml:2:8: \*.env is an alias of nothing/],
  ['goal: again', /p.yaml:2:1: the key "goal" appears twice/],
  ['---', /p.yaml:2:1: a second document/],
])('YAML that would mean something else is refused: %s', (line, refusal) => {
  expect(() => parsePlan(`goal: g\n${line}\nnodes: [{id: a, run: x}]`, 'p.yaml')).toThrow(refusal);
});

test.each([
  ['p.json', '```json\n{}\n```', /starts with a Markdown fence/],
  ['p.json', '\n', /p.json is empty/],
  ['p.json', '{"goal":\u00a0"g"}', /p.json:1:9 holds a no-break/],
  ['p.yaml', 'goal:\u00a0g\nnodes: []', /p.yaml:1:6 holds a no-break/],
])('a syntax error names a cause that is hard to see: %s %j', async (name, text, cause) => {
  expect(await (async () => parsePlan(text, name))().catch(describeError)).toMatch(cause);
});

test('one anchor may serve hundreds of nodes', () => {
  const nodes = Array.from({ length: 300 }, (_, index) => `- {<<: *first, id: n${index}}`);
  expect(parsePlan(`goal: g\nnodes:\n- &first {id: a, run: x}\n${nodes.join('\n')}`, 'p.yaml').nodes).toHaveLength(301);
});

test('a .git that is empty, or leads nowhere, marks no checkout', () => {
  const box = sandbox();
  const inner = join(box.project, 'a', 'b');
  mkdirSync(join(inner, '.git'), { recursive: true });
  box.write({ 'a/.git': 'gitdir: gone\n' });
  box.git('init', '--quiet');
  expect(findCheckout(inner)).toEqual({ root: box.project, gitDir: join(box.project, '.git') });
  rmSync(join(box.project, '.git', 'HEAD'));
  expect(findCheckout(inner)).toBeNull();
});
