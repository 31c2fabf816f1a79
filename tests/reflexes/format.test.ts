// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are shell commands
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { standingOf } from '../../src/runtime/reflexes/consent.ts';
import { callsModel, isRead, onlyReads } from '../../src/runtime/reflexes/format/describe.ts';
import { allSteps } from '../../src/runtime/reflexes/format/reflex.ts';
import { whyNotData } from '../../src/runtime/reflexes/format/template.ts';
import { openLibrary } from '../../src/runtime/reflexes/library.ts';
import { matchMessage } from '../../src/runtime/reflexes/match-message.ts';
import { habits, sh } from './support.ts';

const STORED = readFileSync(new URL('../fixtures/habits/every-step.yaml', import.meta.url), 'utf8');

test('format 1 opens, and reads the same however it was saved', () => {
  const { box, queue, pathOf, get, allow } = habits();
  box.write({ [pathOf('notes')]: STORED });
  const clean = get('notes');
  expect(clean).toMatchObject({ inputs: { word: 'café' }, schedule: { when: '30 9 * * *', wake: true } });
  expect(
    allSteps(clean.steps)
      .map(({ verb }) => verb)
      .join(' '),
  ).toBe('do end each do ask llm say check wake use');
  allow('notes');

  const windows = STORED.replaceAll('\n', '\r\n');
  for (const saved of [
    `\ufeff${windows}`,
    Buffer.from(`\ufeff${windows}`, 'utf16le'),
    STORED.trimEnd(),
    `${STORED}\n\n`,
  ]) {
    box.write({ [pathOf('notes')]: saved });
    expect(get('notes').steps).toEqual(clean.steps);
    expect(standingOf(queue, get('notes'))).toBe('approved');
  }
});

test('a damaged file is named with its line and skipped, and the others still load', async () => {
  const { box, pathOf, save } = habits();
  const head = 'description: x\nsteps:\n';
  const damaged = {
    cut: ['description: "x\n', /cut\.yaml:\d+:\d+: not valid YAML/],
    empty: ['', /empty\.yaml is empty/],
    verb: [`${head}  - chek: x\n`, /verb\.yaml:3:5.*Did you mean "check"/],
    key: [`${head}  - do: read_file\n    whith: {}\n`, /key\.yaml:4:5.*Did you mean "with"/],
    slot: [`${head}  - say: "{{nobody}}"\n`, /slot\.yaml:3:5.*\{\{nobody\}\}/],
    bare: [`${head}  - say: {{x}}\n`, /bare\.yaml:3:5.*put quotes/],
    code: [`${head}  - do: execute_code\n`, /may not call execute_code/],
    renamed: [`${head}  - do: process_manage\n`, /may not call process_manage/],
    newer: [`version: 2\n${head}  - end: x\n`, /newer\.yaml:1:1: version/],
    often: [`on: {schedule: {every: 1m}}\n${head}  - end: x\n`, /is too often/],
    secret: [`${head}  - say: ghp_${'a1'.repeat(18)}\n`, /secret\.yaml:3:10: holds a secret/],
    circle: [`${head}  - use: circle\n`, /circle → circle/],
    orphan: [`${head}  - use: cut\n`, /orphan\.yaml: use: cut is damaged/],
  } as const;
  for (const [name, [text]] of Object.entries(damaged)) box.write({ [pathOf(name)]: text });
  save('sound', [{ end: 'ok' }]);

  const { stdout, stderr, exitCode } = await box.omh(['habits', 'list', '--json']);
  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout).map(({ name }) => name)).toEqual(['sound', 'disk-space', 'hermes-health', 'repo-status']);
  for (const [, message] of Object.values(damaged)) expect(stderr).toMatch(message);
  expect(stderr).not.toContain('ghp_');
  expect((await box.omh(['habits', 'run', 'verb'])).exitCode).toBe(2);
});

test('the examples only read, call no model, have no schedule and start unapproved', () => {
  const { box, queue } = habits();
  const { reflexes, problems } = openLibrary(box.project);
  expect(problems).toEqual([]);
  expect(reflexes.map((each) => [onlyReads(each), callsModel(each), each.schedule, standingOf(queue, each)])).toEqual(
    Array(3).fill([true, false, null, 'unapproved']),
  );
});

test("an edit revokes the yes, also of a reflex that uses the edited one, and a project's file shadows nothing", () => {
  const { box, queue, get, save, allow } = habits();
  save('inner', [sh('ls')]);
  save('outer', [{ use: 'inner' }]);
  allow('outer');
  box.write({ '.omh/habits/inner.yaml': 'description: x\nsteps: [{end: taken}]\n' });
  expect(standingOf(queue, get('outer'))).toBe('approved');
  save('inner', [sh('ls -a')]);
  expect(standingOf(queue, get('outer'))).toBe('edited');
});

test('only known readers count as reads', () => {
  const reads = (command) => isRead({ tool: 'terminal', args: { command } });
  const readers = [
    'git status --short',
    'git branch -a',
    'ls | wc -l',
    'cat a 2>/dev/null; df -h {{x}}',
    'du | sort -h',
  ];
  const others = ['echo a > b', 'cat $(touch a)', 'git branch new', 'git diff --output=a', 'sort -o a', 'npm test'];
  others.push('ls && touch a', 'PAGER=x git log', 'ls &', 'ls\ntouch a', 'cat <(touch a)', 'echo a >/dev/null/../a');
  readers.push('rg a src', 'jq . a.json', 'docker ps -a', 'test -f a', 'git log {{x}}');
  others.push('sort *', 'test -f a -o -v b', 'ast-grep run -p a', 'git show --textconv', 'cat "a', 'cat <$((a))');
  expect(readers.filter((each) => !reads(each))).toEqual([]);
  expect(others.filter(reads)).toEqual([]);
});

test('a value is refused wherever quoting would not keep it data', () => {
  const fine = ['grep -n {{x}} "$HOME/a"', 'git log --grep={{x}}', 'python3 report.py {{x}}', 'make deploy ENV={{x}}'];
  const unsafe = [
    'echo "{{x}}"',
    "echo '{{x}}'",
    '{{x}} a',
    'ls; {{x}}',
    'bash -c {{x}}',
    'echo {{x}} | sh',
    'eval {{x}}',
  ];
  unsafe.push(
    'echo $(({{x}}))',
    'A={{x}} ls',
    'B=1 A={{x}} ls',
    'echo ${{x}}',
    'docker exec a sh -c {{x}}',
    'ssh host {{x}}',
  );
  expect(fine.filter((each) => whyNotData(each))).toEqual([]);
  expect(unsafe.filter((each) => !whyNotData(each))).toEqual([]);
});

test('a message matches only when it asks for exactly the phrase', () => {
  const health = (message) => matchMessage('is hermes healthy?', message, true);
  for (const same of ['Is Hermes healthy', 'hey, can you check if Hermes is healthy?', 'hermes healthy?']) {
    expect(health(same), same).toEqual({});
  }
  for (const other of [
    'why is hermes not healthy?',
    'is hermes healthy? if not, restart it',
    'is redis healthy?',
    '',
  ]) {
    expect(health(other), other).toBeNull();
  }
  expect(matchMessage('deploy to {{place}}', 'Please deploy to Staging.', false)).toEqual({ place: 'Staging' });
  expect(matchMessage('deploy the site', 'how do a deploy site?', false)).toBeNull();
  expect(matchMessage('deploy the site', 'deploy the site?', false)).toBeNull();
  expect(matchMessage('디스크 상태', '디스크 상태?', true)).toEqual({});
});
