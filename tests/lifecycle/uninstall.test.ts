import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/runtime/base/paths.ts';
import { installProvider } from '../../src/runtime/knowledge/memory/provider.ts';
import { openOmh } from '../support/terminal.ts';
import { sandbox } from '../support/test-sandbox.ts';
import { snapshotTree } from '../support/tree-snapshot.ts';

test('every home ends as it began, with the original back and later edits kept', async () => {
  const box = sandbox();
  const config = join(box.hermesHome, 'config.yaml');
  const profile = join(box.hermesHome, 'profiles', 'work');
  box.write({
    [config]: '# Mine.\r\nmcp_servers: {db: {command: "true"}}\r\ntools:\r\n  tool_search: {enabled: auto}  # why\r\n',
    [join(box.hermesHome, 'active_profile')]: 'work\n',
    [join(profile, 'config.yaml')]: 'plugins:\n  enabled:\n  - omh\n',
    [join(profile, 'plugins', 'omh', '__init__.py')]: '# the original\n',
  });
  const before = snapshotTree(box.hermesHome);

  expect((await box.omh(['setup', '--yes', '--replace-original'])).exitCode).toBe(0);
  expect(readdirSync(box.hermesHome).sort()).toEqual(['active_profile', 'config.yaml', 'profiles']);
  expect((await box.omh(['setup', '--yes', '-p', 'default'])).stdout).toContain('behind one menu');
  expect((await box.omh(['doctor', 'hermes'])).stdout).toContain(`home in ${profile}\n`);
  installProvider(box.hermesHome);
  appendFileSync(config, 'memory:\r\n  provider: omh-memory\r\n  mine: 1\r\n');
  box.write({ [join(box.hermesHome, 'plugins', 'omh', '__pycache__', 'bridge.pyc')]: '' });

  const connected = snapshotTree(box.hermesHome);
  expect((await box.omh(['uninstall'])).exitCode).toBe(2);
  expect((await box.omh(['uninstall', '--yes'], { env: { OMH_AGENT: '1' } })).stderr).toContain('Only a person');
  expect((await box.omh(['uninstall', '--dry-run'])).stdout).toContain("put the Python original's plugin back");
  expect(snapshotTree(box.hermesHome)).toEqual(connected);

  expect((await box.omh(['uninstall', '--yes'])).exitCode).toBe(0);
  expect(snapshotTree(box.hermesHome)).toEqual({
    ...before,
    'config.yaml': `${before?.['config.yaml']}memory:\r\n  mine: 1\r\n`,
  });
});

test('the stored footprint and answers are read: a home that omh made goes, and a file that it did not write stays', async () => {
  const box = sandbox();
  const state = join(box.omhHome, 'terminal');
  const fixture = (name: string) => packagePath('tests', 'fixtures', 'lifecycle', name);
  const notes = join(box.hermesHome, 'plugins', 'omh', 'notes.txt');
  box.write({
    [join(state, 'footprint.json')]: readFileSync(fixture('footprint-v1.json'), 'utf8').replaceAll('/HOME', box.home),
    [join(box.hermesHome, 'config.yaml')]: 'plugins:\n  enabled:\n    - omh\n',
    [join(box.hermesHome, 'plugins', 'omh', 'link.json')]:
      '{"version": 1, "files": ["dropped_since.py", "../../config.yaml"]}',
    [join(box.hermesHome, 'plugins', 'omh', 'dropped_since.py')]: '',
    [notes]: 'mine',
  });
  const { kept } = JSON.parse((await box.omh(['uninstall', '--yes', '--json'])).stdout);
  expect(kept).toMatchObject([{ reason: 'omh did not write notes.txt' }]);
  expect(Object.keys(snapshotTree(box.hermesHome) ?? {})).toEqual(['plugins', 'plugins/omh', 'plugins/omh/notes.txt']);

  rmSync(box.hermesHome, { recursive: true });
  cpSync(fixture('setup-v1.json'), join(state, 'setup.json'));
  const { stdout } = await box.omh(['setup', '--yes'], { env: { DEEPSEEK_API_KEY: 'dummy', XAI_API_KEY: 'dummy' } });
  expect(stdout).toContain('route work to xai:');
  await box.omh(['uninstall', '--yes']);
  expect(existsSync(box.hermesHome)).toBe(false);
});

test('--all lists memory and unmerged work, asks, and deletes only what is omh’s and holds no work', async () => {
  const box = sandbox();
  box.commit({ 'a.txt': 'a\n' });
  const state = join(box.omhHome, 'terminal');
  const others = {
    [join(box.omhHome, 'routing', 'model-chains.json')]: '{"schema_version": "mixture_chain_overrides/v1"}',
    [join(box.omhHome, 'rules', 'toolcall-rules.json')]: '',
    [join(box.omhHome, 'memory', 'records', 'theirs.json')]: '{}',
    [join(state, 'workflows', 'mine.yaml')]: '',
    [join(state, 'worktrees', 'lost', 'lane', 'draft.txt')]: 'work',
  };
  const plan = (run: string) =>
    JSON.stringify({ goal: 'Write', gate: 'test -f b.txt', nodes: [{ id: 'b', run, writes: ['b.txt'] }] });
  box.write({
    ...others,
    [join(state, 'memory', 'user', 'records', 'm1.md')]: 'Use pnpm.',
    [join(box.root, 'work.json')]: plan('echo b > b.txt'),
    [join(box.root, 'waiting.json')]: plan('sleep 600'),
  });
  const start = async (name: string, ...flags: string[]) =>
    JSON.parse((await box.omh(['run', join(box.root, name), '--yes', '--json', ...flags])).stdout);
  const { branch } = await start('work.json');
  const going = await start('waiting.json', '--detach');
  expect((await box.omh(['uninstall', '--all', '--yes'])).stderr).toContain(`still going: ${going.id}`);
  await box.omh(['cancel', going.id]);
  await expect.poll(async () => JSON.parse((await box.omh(['runs', '--json'])).stdout)[0].pid).toBeNull();
  const [ours, theirs] = [join(state, 'worktrees', 'gone', 'lane'), join(box.root, 'unmounted')];
  for (const path of [ours, theirs]) {
    box.git('worktree', 'add', '--detach', path);
    rmSync(path, { recursive: true });
  }

  const declined = openOmh(box, ['uninstall', '--all'], { cols: 200 });
  await declined.waitFor(new RegExp(`will be deleted:\n +1 record[^]*Unmerged work is kept:[^]*${branch} in [^]*y/N`));
  declined.press('\r');
  expect([(await declined.exited).exitCode, existsSync(join(state, 'memory'))]).toEqual([1, true]);

  expect((await box.omh(['uninstall', '--all', '--yes'])).stdout).toContain(`${branch} in ${box.project}`);
  expect(box.git('show', `${branch}:b.txt`)).toBe('b');
  expect(
    box
      .git('worktree', 'list')
      .split('\n')
      .map((line) => line.split(' ')[0]),
  ).toEqual([box.project, theirs]);
  const files = Object.entries(snapshotTree(box.omhHome) ?? {}).filter(([, content]) => content !== '(folder)');
  expect(Object.fromEntries(files.map(([name, content]) => [join(box.omhHome, name), content]))).toEqual(others);
});
