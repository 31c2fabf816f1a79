import { expect, test } from 'vitest';
import { requestIn } from '../../src/runtime/chat/workflow-request.ts';
import { workflowFeatures } from '../../src/runtime/chat/workflows.ts';
import { project } from '../engine/support.ts';

test.each([
  ['Use ulw-loop to fix the login test', 'ulw-loop', 'fix the login test'],
  ['can you run `ralplan` on the billing rewrite?', 'ralplan', 'the billing rewrite?'],
  ['Please start the review workflow', 'review', ''],
  ['run ULW-QA: the parser\nAlso the lexer.', 'ulw-qa', 'the parser\nAlso the lexer.'],
  [
    'Use ulw-loop to fix the test that failed with exit code 1',
    'ulw-loop',
    'fix the test that failed with exit code 1',
  ],
  ['Can you run deep-research on Redis or Postgres for queues?', 'deep-research', 'Redis or Postgres for queues?'],
  ['ralph fix the flaky upload', 'ralph', 'fix the flaky upload'],
  ['Add dark mode using autopilot.', 'autopilot', 'Add dark mode'],
  ['ulw-loop로 로그인 버그 고쳐줘', 'ulw-loop', '로그인 버그 고쳐줘'],
  ['ulw-research로 왜 느린지 조사해 주세요', 'ulw-research', '왜 느린지 조사해 주세요'],
  ['결제 모듈에 ulw-qa 돌려줘', 'ulw-qa', '결제 모듈에'],
  ['ulw-plan 실행해줘: 캐시 추가', 'ulw-plan', '캐시 추가'],
  ['오토파일럿으로 다크 모드 만들어줘', 'autopilot', '다크 모드 만들어줘'],
])('%j is a request', (message, name, goal) => {
  expect(requestIn(message)).toEqual({ name, goal });
});

test.each([
  'what is ulw-loop?',
  'ulw-loop',
  'How do I use ulw-loop to fix a test?',
  'Should I run ulw-plan or ulw-loop?',
  "Don't use ulw-loop for this",
  'ulw-loop failed again yesterday',
  'ulw-loop: error: the gate is red',
  'Run ulw-loop failed with exit code 1',
  '2026-01-02 10:00:01 INFO start ulw-loop on main',
  'Why did this stop?\nrun ulw-loop on main\nexit 1',
  '> use ulw-loop to fix it',
  'run ulw-loop.test.ts',
  'Fix the bug with ulw-loop',
  'Review this function',
  'run audit on the lockfile',
  'Ralph wrote this module',
  'ulw-loop가 뭐야?',
  'ulw-loop 설명해줘',
  'ulw-loop로 뭘 할 수 있는지 알려줘',
  'ulw-loop 실행하지 마',
  'ulw-loop로 하지 말고 직접 고쳐줘',
  '어제 ulw-loop 실행했는데 실패했어',
  '[INFO] ulw-loop 실행',
  '10:00:01 ulw-loop 시작',
  'ulw-loop 시작: 10:00\nulw-loop 실패',
  'ulw-loop 어떻게 실행해?',
])('%j starts nothing', (message) => {
  expect(requestIn(message)).toBeNull();
});

test('every name and alias is listed and has a slash command, and none costs a tool', async () => {
  const listed = await project().json(['workflows']);
  const names = listed.flatMap(({ name, aliases }) => [name, ...aliases]);
  const commands = workflowFeatures().flatMap(({ commands = [] }) => commands.map(({ name }) => name));
  expect(names.filter((name) => !commands.includes(name))).toEqual(['dag-ulw', 'ulw-work', 'ulw-maestro']);
  expect(names).toEqual(expect.arrayContaining(['deep-interview', 'deep-research', 'ralplan', 'ralph', 'iterate']));
  expect(workflowFeatures().flatMap(({ tools = [] }) => tools)).toEqual([]);
});

test('a saved plan is listed and started by name, and cannot hide a built-in one', async () => {
  const box = project();
  const plan = box.plan({
    goal: 'Greet {{who}}{{end}}',
    params: { who: null, end: null },
    nodes: [{ id: 'a', run: 'true' }],
  });
  expect((await box.omh(['workflows', 'save', 'research', plan])).exitCode).toBe(2);
  expect(await box.json(['workflows', 'save', 'greet', plan])).toMatchObject({ name: 'greet', exitCode: 0 });
  expect((await box.json(['workflows'])).at(-1).name).toBe('greet');
  expect(await box.json(['ulw', 'greet', 'who=Ada Lovelace', 'end=!', '--dry-run'])).toMatchObject({
    goal: 'Greet Ada Lovelace!',
  });
});

test('bad input is refused with its fix, and starts nothing', async () => {
  const box = project();
  const cases = [
    [['reserch', 'x'], /Did you mean .?research/],
    [['ulw-plan'], /needs a goal/],
    [['plan', 'x', '--rounds', 'many'], /whole number/],
    [['plan', 'x', '--bench', 'y'], /It is for ulw-perf/],
    [['loop', '--from', 'feedbeef'], /no run/],
    [['review'], /no changes to review/],
    [['triage', '--backlog', 'absent.md'], /no backlog/],
  ];
  for (const [args, message] of cases) {
    expect(await box.omh(['ulw', ...args])).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
  }
  box.commit({ 'a.js': "import './b.js';\n", 'b.js': "import './a.js';\n" });
  const env = { OMH_HERMES: box.outside('hermes') };
  const noHermes = await box.omh(['ulw', 'refactor-plan', '--dry-run', '--gate', 'true'], { env });
  expect(noHermes).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('OMH_HERMES') });
  const eager = await box.omh(['ulw', 'autopilot', 'x'], { env: { OMH_AGENT: '1' } });
  expect(eager).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('Only a person') });
  expect(await box.json(['runs'])).toEqual([]);
});
