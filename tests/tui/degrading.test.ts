import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/runtime/base/paths.ts';
import { repairSpawnHelper } from '../../src/tui/child/pty.ts';
import { requestOverhead } from '../support/request-overhead.ts';
import { openOmh, openTerminal } from '../support/terminal.ts';
import { sandbox } from '../support/test-sandbox.ts';

function descendants(pid: number): number[] {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' }).trim().split('\n');
  const children = table.map((row) => row.trim().split(/\s+/).map(Number)).filter(([, parent]) => parent === pid);
  return children.flatMap(([child = 0]) => [child, ...descendants(child)]);
}
const commandOf = (pid: number) =>
  execa('ps', ['-o', 'args=', '-p', String(pid)], { reject: false }).then(({ stdout }) => stdout);

test('a missing or broken Hermes is named, with its fix', async () => {
  const box = sandbox();
  const [gone, crashing] = [join(box.root, 'gone'), join(box.root, 'crashing')];
  box.write({ [gone]: '#!/nowhere/bin/python3\n', [crashing]: '#!/bin/sh\necho "No module named yaml" >&2; exit 1\n' });
  for (const path of [gone, crashing]) chmodSync(path, 0o755);

  for (const [env, message] of [
    [{ OMH_HERMES: '/no/such/hermes' }, /OMH_HERMES is "\/no\/such\/hermes".*\nPoint it at/],
    [
      { OMH_HERMES: '', PATH: box.root },
      /not installed\.\n.*installer:\n +curl .*install\.sh \| bash\nRun `omh setup --yes`/,
    ],
    [{ OMH_HERMES: gone }, /its Python, \/nowhere\/bin\/python3, is gone\nReinstall/],
    [{ OMH_HERMES: crashing }, /does not start: No module named yaml\nReinstall/],
  ] as const) {
    const { exitCode, stderr } = await box.omh([], { env });
    expect([exitCode, stderr]).toEqual([1, expect.stringMatching(message)]);
    expect(stderr).not.toMatch(/\n\s+at /);
  }

  const declined = openOmh(box, [], { env: { OMH_HERMES: '', PATH: box.root } });
  await declined.waitFor('Install hermes-agent==0.19.0 from PyPI');
  declined.press('n\r');
  expect((await declined.exited).exitCode).toBe(1);
  expect(existsSync(join(box.omhHome, 'terminal', 'hermes'))).toBe(false);
});

test('with no model, omh offers the demo or Hermes’s own set-up', async () => {
  const omh = openOmh(sandbox());
  await omh.waitFor(/no model yet[\s\S]*1\) Watch the demo[\s\S]*2\) Choose a model[\s\S]*Choice/);
  omh.press('3\r');
  expect((await omh.exited).exitCode).toBe(0);
});

test('without a terminal there is no frame, and omh adds little to a request', async () => {
  const box = sandbox();
  const { prompt, tools } = await requestOverhead(box);
  expect(prompt).toBeLessThanOrEqual(3000);
  expect(tools).toBeLessThanOrEqual(4000);
  expect(await box.omh(['--', '-z', 'hello'])).toMatchObject({ exitCode: 0, stdout: 'Hello.' });
  expect((await box.omh(['--', '--no-such-flag'])).exitCode).toBe(2);
});

test('a bad skin, a dead bridge and a 20×5 window are each told or taken in stride, and the chat goes on', async () => {
  const box = sandbox();
  box.write({
    [join(box.omhHome, 'skins', 'mine.yaml')]: 'colors:\n  banner_accent: #FF0000\n',
    [join(box.omhHome, 'terminal', 'settings.json')]: '{"theme": "mine"}',
  });
  await box.model(({ prompt, step }) =>
    step === 0
      ? { tools: [{ name: 'omh_todo', args: { action: 'set', items: [`Task ${prompt.slice(0, 3)}`] } }] }
      : { text: `Did ${prompt.slice(0, 3)}` },
  );
  const omh = openOmh(box, [], { cols: 200 });
  await omh.prompt();
  expect(omh.history()).toMatch(/mine\.yaml:2:3: colors\.banner_accent: must be a colour in quotes/);

  const processes = descendants(omh.pid);
  const commands = await Promise.all(processes.map(commandOf));
  process.kill(processes[commands.findIndex((command) => command.endsWith('omh.js bridge'))] as number, 'SIGKILL');
  await omh.waitFor('The bridge stopped');
  await omh.submit('one');
  await omh.waitFor(/Did one[\s\S]*▸ Task one/);

  omh.resize(20, 5);
  await omh.waitFor(/❯[\s\S]*\[OMH\]/);
  await omh.submit('two');
  await expect.poll(() => omh.history()).toContain('Did two');
  omh.resize(100, 30);
  await omh.waitFor(/▸ Task two[\s\S]*❯[\s\S]*\[OMH\]/);
});

test('a PTY that cannot start names its fix, and commands that need none go on working', async () => {
  const box = sandbox();
  const install = join(box.root, 'install');
  for (const part of ['dist', 'skins', 'plugin', 'package.json'])
    cpSync(packagePath(part), join(install, part), { recursive: true });
  const entry = [process.execPath, join(install, 'dist', 'omh.js')];
  const env = { OMH_HERMES: packagePath('tests/support/puppet-child.cjs') };

  const omh = openTerminal(box, entry, { env });
  expect((await omh.exited).exitCode).toBe(1);
  expect(omh.screen()).toMatch(/No pseudo-terminal could be started[\s\S]*Reinstall omh/);
  const list = openTerminal(box, [...entry, 'theme', 'list'], { env });
  expect([(await list.exited).exitCode, list.screen()]).toEqual([0, expect.stringContaining('* sky')]);

  const helper = join(box.root, 'node-pty', 'prebuilds', `${process.platform}-${process.arch}`, 'spawn-helper');
  box.write({ [helper]: '' });
  repairSpawnHelper(join(box.root, 'node-pty'));
  expect(statSync(helper).mode & 0o111).toBe(0o111);
});
