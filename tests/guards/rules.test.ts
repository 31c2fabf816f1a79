import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { personAtKeys } from '../../src/runtime/base/consent.ts';
import { packagePath, statePath } from '../../src/runtime/base/paths.ts';
import { readHermesCalls } from '../../src/runtime/guards/call.ts';
import { GUARD_NAMES } from '../../src/runtime/guards/catalog.ts';
import { judgeCalls } from '../../src/runtime/guards/judge.ts';
import { allowOnce, recentBlocks } from '../../src/runtime/guards/overrides.ts';
import { rulesGuard } from '../../src/runtime/guards/rules/rules.ts';
import { isOn, switchGuard } from '../../src/runtime/guards/switches.ts';
import { sandbox } from '../support/test-sandbox.ts';
import { writeRules } from './support.ts';

const fixture = (name: string) => readFileSync(packagePath('tests', 'fixtures', 'guards', name), 'utf8');
const always = (pattern: string, name = 'rule') => ({ name, pattern, message: 'No.', repeat: 'always' });

function judging() {
  const problems: string[] = [];
  const guard = rulesGuard((problem) => problems.push(problem));
  const judge = async (name: string, args: Record<string, unknown>, session = 'one') =>
    (await judgeCalls([guard], readHermesCalls({ name, args, cwd: '/', session })))?.forModel ?? null;
  return { judge, problems };
}

test('patterns are Python’s, and search the name and the key-sorted arguments', async () => {
  const box = sandbox();
  const args = { z: [1, true, null], a: { y: '한글 "x"\n', b: 2 } };
  const matches = async (pattern: string, given: Record<string, unknown> = args) => {
    writeRules(box, [always(pattern)]);
    return (await judging().judge('tool', given)) !== null;
  };
  expect(await matches(String.raw`\Atool\n\{"a": \{"b": 2, "y": "한글 \\"x\\"\\n"\}, "z": \[1, true, null\]\}\Z`)).toBe(
    true,
  );
  expect(await matches(String.raw`(?P<q>")\w\w (?i:\\(?P=q)X)`)).toBe(true);
  expect(await matches('(?x) t o{,2} l  # a comment')).toBe(true);
  expect(await matches('tool.+true')).toBe(false);
  expect(await matches('END', { a: `${'😀'.repeat(19_985)}END` })).toBe(true);
  expect(await matches('END', { a: `${'😀'.repeat(19_986)}END` })).toBe(false);
});

test('a rule fires once a session unless it says always, and only for its tools', async () => {
  const box = sandbox();
  box.write({ [join(box.omhHome, 'rules', 'toolcall-rules.json')]: fixture('toolcall-rules.json') });
  const { judge } = judging();
  const secret = { content: '비밀번호' };
  expect(await judge('write_file', secret)).toMatch(/^\[OMH Rule\] 비밀: 비밀번호는 파일에 쓰지 마세요\.\n/);
  expect(await judge('write_file', secret)).toBeNull();
  expect(await judge('write_file', secret, 'two')).not.toBeNull();

  expect(await judge('write_file', { content: 'pip install a' })).toBeNull();
  expect(await judge('terminal', { command: 'PIP install a' })).toContain('no-pip');
  expect(await judge('process', { action: 'submit', data: 'pip install a' })).toContain('no-pip');
  expect(await judge('execute_code', { code: 'subprocess.run(["pip", "install", "a"])' })).toContain('no-pip');
});

test('a tool’s name may be typed in any case or width, and one that no tool can have is reported', async () => {
  const rules = ['Ｔerminal', 'terminal.'].map((tool) => ({ ...always('a', tool), tools: [tool] }));
  writeRules(sandbox(), rules);
  const { judge, problems } = judging();
  expect(await judge('terminal', { command: 'a' })).toContain('[OMH Rule]');
  expect(problems).toEqual([expect.stringContaining('rules[1].tools[0]: is not the name of a tool')]);
});

test('a pattern that would never finish refuses the call, and the next call is served', async () => {
  writeRules(sandbox(), [always('(a|aa)+$', 'slow')]);
  const { judge } = judging();
  expect(await judge('tool', { text: 'a'.repeat(100) })).toContain('slow: its pattern took too long');
  expect(await judge('tool', { text: 'b' })).toBeNull();
});

test('bad rules are skipped and named, and a file that cannot be read refuses every call', async () => {
  const box = sandbox();
  const good = { ...always('x', 'good'), tool: [] };
  const path = writeRules(box, [always('(a+)+'), always('('), { name: 'a' }, good, always('y', 'good')]);
  const { judge, problems } = judging();
  expect(await judge('x', {})).toContain('good: No.');
  expect(problems).toEqual([
    expect.stringMatching(/json:6:7: rules\[0\]\.pattern: has an unbounded repeat/),
    expect.stringMatching(/rules\[1\]\.pattern: is not a Python regular expression/),
    expect.stringMatching(/rules\[2\]\.pattern: must be text/),
    expect.stringMatching(/rules\[3\]\.tool: unknown key.*tools/),
    expect.stringMatching(/rules\[4\]\.name: is taken/),
  ]);
  expect(await box.omh(['guards', 'rules'])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('good (always'),
  });

  box.write({ [path]: '{"rules": [,]}' });
  expect(await judge('read_file', {})).toMatch(/could not decide.*json:1:12: not valid JSON/);
  switchGuard('rules', false);
  expect(await judge('read_file', {})).toBeNull();
});

test('an override lets that call through once, and only a person gives it or switches a guard off', async () => {
  const box = sandbox();
  writeRules(box, [always('rm')]);
  const { judge } = judging();
  const id = /guards allow (\w+)/.exec((await judge('terminal', { command: 'rm a' })) ?? '')?.[1] ?? '';
  for (const words of [
    ['allow', id],
    ['off', 'rules'],
  ]) {
    const refused = await box.omh(['guards', ...words], { env: { OMH_AGENT: '1' } });
    expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('Only a person') });
  }
  allowOnce(id, personAtKeys());
  expect(await judge('terminal', { command: 'rm b' })).not.toBeNull();
  const twins = await Promise.all([1, 2].map((timeout) => judge('terminal', { command: 'rm a', timeout })));
  expect(twins.filter((refusal) => refusal === null)).toHaveLength(1);
  expect(() => allowOnce('../x', personAtKeys())).toThrow('No call with the id');
  expect(await box.omh(['guards', 'off', 'gaet'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('"gate"'),
  });
});

test('the first stored formats still open', async () => {
  const box = sandbox();
  expect(GUARD_NAMES.filter((name) => !isOn(name))).toEqual(['unattended']);
  box.write({
    [statePath('guards.json')]: fixture('guards-v1.json'),
    [statePath('guards', 'blocks', '0a1b2c3d.json')]: fixture('block-v1.json').replace(/\d{13}/, String(Date.now())),
  });
  expect(GUARD_NAMES.filter((name) => !isOn(name))).toEqual(['gate']);
  expect(recentBlocks()).toMatchObject([{ id: '0a1b2c3d', guard: 'gate' }]);
  expect((await box.omh(['guards'])).stdout).toMatch(/^gate +off .*\(default: on\)$[\s\S]*0a1b2c3d gate/m);
});

test('a rule holds for its tool under the name that any release gives it', async () => {
  writeRules(sandbox(), [
    { ...always('^process\\n.*kill', 'old'), tools: ['process'] },
    { ...always('hourly', 'new'), tools: ['cronjob_manage'] },
  ]);
  const { judge } = judging();
  expect(await judge('process_manage', { action: 'kill' })).toContain('[OMH Rule] old');
  expect(await judge('cronjob', { schedule: 'hourly' })).toContain('[OMH Rule] new');
  expect(await judge('process_manage', { action: 'poll', note: 'hourly' })).toBeNull();
});
