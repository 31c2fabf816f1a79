import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { readAgentSettings } from '../../src/runtime/agents/settings.ts';
import { readSettings } from '../../src/runtime/base/settings.ts';
import { opensChat } from '../../src/runtime/hermes/chat-start.ts';
import { withPluginEnabled } from '../../src/runtime/hermes/edit-config.ts';
import { hermesHome } from '../../src/runtime/hermes/home.ts';
import { openMemory } from '../../src/runtime/knowledge/memory/records/store.ts';
import { loadRouting } from '../../src/runtime/models/routing/settings.ts';
import { useExecutors } from '../support/executors.ts';
import { TEST_HERMES } from '../support/pinned-hermes.ts';
import { openOmh } from '../support/terminal.ts';
import { sandbox } from '../support/test-sandbox.ts';
import { snapshotTree } from '../support/tree-snapshot.ts';

const snapshot = (dir: string) =>
  readdirSync(dir, { recursive: true, encoding: 'utf8' })
    .filter((name) => statSync(join(dir, name)).isFile())
    .map((name) => [name, statSync(join(dir, name)).mtimeMs, readFileSync(join(dir, name), 'latin1')]);

test('setup adds its own lines to a hand-written config, once, and the plugin then loads once by either way', async () => {
  const box = sandbox();
  const model = await box.model(({ step }) =>
    step === 0 ? { tools: [{ name: 'omh_todo', args: { action: 'set', items: ['A'] } }] } : { text: 'Hi.' },
  );
  const path = join(box.hermesHome, 'config.yaml');
  // biome-ignore lint/suspicious/noTemplateCurlyInString: Hermes's own syntax for a variable
  const written = `# Mine.\n${readFileSync(path, 'utf8').replace('dummy', '${DEMO_KEY}   # from the vault')}display: {skin: ares}\nmy_own_key: 'x'`;
  box.write({ [path]: written });
  const env = { DEMO_KEY: 'very-secret' };

  expect((await box.omh(['setup'], { env })).stderr).toContain('--yes');
  expect((await box.omh(['setup', '--dry-run'], { env })).stdout).toContain('plugins.enabled');
  expect(readFileSync(path, 'utf8')).toBe(written);

  const first = await box.omh(['setup', '--yes'], { env });
  expect([first.exitCode, first.stdout]).toEqual([0, expect.stringContaining(`add "omh" to plugins.enabled: ${path}`)]);
  expect(readFileSync(path, 'utf8')).toBe(`${written}\nplugins:\n  enabled:\n    - omh\n`);
  const before = snapshot(box.hermesHome);
  expect((await box.omh(['setup', '--yes'], { env })).stdout).toContain('nothing changed');
  expect(snapshot(box.hermesHome)).toEqual(before);

  await execa(TEST_HERMES, ['-z', 'hello'], {
    cwd: box.project,
    env: { ...box.env, ...env },
    extendEnv: false,
    stdin: 'ignore',
  });
  expect(model.requests[1]?.results[0]).toContain('1. [active] A');
  await box.omh(['--', '-z', 'hello'], { env });
  await expect.poll(async () => JSON.parse((await box.omh(['cost', '--json'])).stdout).calls).toBe(4);
});

test('the Python original is named, and gives way only on a yes; then it is kept whole', async () => {
  const box = sandbox();
  await box.model(() => ({}));
  const theirs = join(box.hermesHome, 'plugins', 'omh', '__init__.py');
  box.write({ [theirs]: '# the original\n' });

  const refused = await box.omh(['setup', '--yes']);
  expect([refused.exitCode, refused.stderr]).toEqual([1, expect.stringContaining('--replace-original')]);
  const omh = openOmh(box);
  await omh.waitFor(/Python oh-my-hermes is installed[\s\S]*Take its place\?/);
  omh.press('\r');
  await omh.waitFor("without omh's");
  await omh.close();
  expect(readFileSync(theirs, 'utf8')).toBe('# the original\n');

  const { stderr } = await box.omh(['setup', '--yes', '--replace-original']);
  const kept = /kept, whole, in (.+)/.exec(stderr)?.[1] ?? '';
  expect(readFileSync(join(kept, '__init__.py'), 'utf8')).toBe('# the original\n');
  expect(existsSync(join(box.hermesHome, 'plugins', 'omh', 'link.json'))).toBe(true);
});

test('the walk shows its changes before it makes any, and Enter all the way through a second changes no byte', async () => {
  const box = sandbox();
  useExecutors(box, await box.model(() => ({})));
  const record = { record_id: 'r1', summary: 'Use pnpm here.', review_status: 'approved' };
  box.write({
    [join(box.omhHome, 'memory', 'records', 'r1.json')]: JSON.stringify(record),
    [join(box.hermesHome, '.env')]: 'DEEPSEEK_API_KEY=dummy\nXAI_API_KEY=dummy\n',
  });
  const files = () => [snapshotTree(box.hermesHome), snapshotTree(box.omhHome)];
  async function walk(answers: [question: string, answer: string][]) {
    const omh = openOmh(box, ['setup'], { cols: 200, rows: 200 });
    for (const [question, answer] of answers) {
      await omh.waitFor((screen) => screen.trimEnd().split('\n').at(-1)?.match(`${question}.*[\\]:]$`) != null);
      const written = omh.raw().length;
      omh.press(`${answer}\r`);
      await omh.waitFor(() => omh.raw().includes('\n', written));
    }
    return omh;
  }

  const untouched = files();
  const first = await walk([
    ['in plain `hermes` too', ''],
    ['Is custom', ''],
    ['Route work to deepseek', ''],
    ['Route work to xai', 'n'],
    ['Choice', '2'],
    ['See or change', 'y'],
    ['Category to change', 'deep'],
    ['Chain for deep', 'opus:high'],
    ['Category to change', ''],
    ['Category to change', ''],
    ['Which', 'amber'],
    ['Import', ''],
  ]);
  await first.waitFor(
    /omh will:[\s\S]*plugins.enabled[\s\S]*work to deepseek:[\s\S]*billing to subscription[\s\S]*deep chain to opus:high[\s\S]*skin amber[\s\S]*import[\s\S]*Go ahead/,
  );
  expect(files()).toEqual(untouched);
  first.press('\r');
  expect((await first.exited).exitCode).toBe(0);
  const routing = loadRouting();
  expect([...routing.providers.keys()]).toEqual(['deepseek']);
  expect(routing.chains['claude-code'].get('deep')).toEqual([{ model: 'opus', effort: 'high' }]);
  expect([readSettings().theme, readAgentSettings()['claude-code'].billing]).toEqual(['amber', 'subscription']);
  expect(openMemory(box.project).current).toMatchObject([{ text: 'Use pnpm here.' }]);

  const settled = files();
  const second = await walk(
    ['Is custom', 'Route work to xai', 'Choice', 'See or change', 'Which'].map((each) => [each, '']),
  );
  await second.waitFor('nothing changed');
  expect(files()).toEqual(settled);
});

test('a download that fails is not called done, and an agent is given no consent', async () => {
  const box = sandbox();
  const { url } = await box.model(() => ({}));
  const env = { OMH_EMBEDDINGS: join(box.root, 'model'), HF_ENDPOINT: url, OMH_AGENT: '1', XAI_API_KEY: 'dummy' };
  const { changes, notes } = JSON.parse((await box.omh(['setup', '--yes', '--json'], { env })).stdout);
  expect(changes.map(({ what }) => what)).toEqual(["install omh's plugin", 'add "omh" to plugins.enabled']);
  expect(notes.join('\n')).toMatch(/^Only a person can confirm providers.*\nNot done.*embedding model/);
});

test('a config that does not parse is named, and nothing is written', async () => {
  const box = sandbox();
  box.write({ [join(box.hermesHome, 'config.yaml')]: 'model: [a\nplugins: {}\n' });
  const before = snapshot(box.hermesHome);
  const { exitCode, stderr } = await box.omh(['setup', '--yes']);
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/config\.yaml:\d+:\d+: not valid YAML/)]);
  expect(snapshot(box.hermesHome)).toEqual(before);
});

describe('enabling the plugin', () => {
  test.each([
    ['', 'plugins:\n  enabled:\n    - omh\n'],
    ['\ufeffa: 1\r\n', '\ufeffa: 1\r\nplugins:\r\n  enabled:\r\n    - omh\r\n'],
    ['plugins:\n  enabled:\n  - a  # why\nb: 1\n', 'plugins:\n  enabled:\n  - a  # why\n  - omh\nb: 1\n'],
    ['plugins:\r\n    enabled:\r\n        - "a"\r\n', 'plugins:\r\n    enabled:\r\n        - "a"\r\n        - omh\r\n'],
    ['plugins: {enabled: [a, b]}  # c\n', 'plugins: {enabled: [a, b, omh]}  # c\n'],
    ['plugins:\n  enabled: []\n', 'plugins:\n  enabled: [omh]\n'],
    ['plugins:\n  enabled:   # none yet\n', 'plugins:\n  enabled: [omh]   # none yet\n'],
    ['plugins:\n  enabled: null\n', 'plugins:\n  enabled: [omh]\n'],
    ['plugins:\n  disabled: [x]\n', 'plugins:\n  enabled: [omh]\n  disabled: [x]\n'],
    ['plugins:\nb: 1\n', 'plugins: {enabled: [omh]}\nb: 1\n'],
    ['{"a": 1}', '{plugins: {enabled: [omh]}, "a": 1}'],
    ['plugins:\n  enabled:\n  - omh\n', 'plugins:\n  enabled:\n  - omh\n'],
  ])('splices into %j', (before, after) => {
    expect(withPluginEnabled(before, 'config.yaml')).toBe(after);
    expect(parse(after).plugins.enabled).toContain('omh');
  });

  test.each(['plugins:\n  enabled: &shared [a]\nother: *shared\n', 'plugins:\n  enabled: a\n'])(
    'refuses %j',
    (text) => {
      expect(() => withPluginEnabled(text, 'config.yaml')).toThrow('left the file alone');
    },
  );
});

test('omh picks the home that Hermes does', async () => {
  const box = sandbox();
  const profile = (name: string) => join(box.hermesHome, 'profiles', name);
  box.write({
    [join(box.hermesHome, 'active_profile')]: 'work\n',
    [join(profile('work'), '.env')]: '',
    [join(profile('play'), '.env')]: '',
  });
  for (const [args, named] of [
    [[], ''],
    [['-p', 'play'], ''],
    [[], profile('play')],
  ] as const) {
    process.env.HERMES_HOME = named;
    const { stdout } = await execa(TEST_HERMES, [...args, 'config', 'path']);
    expect(join(hermesHome(args), 'config.yaml')).toBe(stdout);
  }
});

test.each([
  [[], true],
  [['-c', 'my session'], true],
  [['-c', 'my', 'session'], true],
  [['-m', 'model', 'chat', '--yolo'], true],
  [['-z', 'hello'], false],
  [['chat', '-q', 'hello'], false],
  [['-p', 'work', 'model'], false],
])('%j opens a chat: %s', (args, expected) => {
  expect(opensChat(args)).toBe(expected);
});
