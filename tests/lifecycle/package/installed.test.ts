import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, inject, test } from 'vitest';
import { packagePath } from '../../../src/runtime/base/paths.ts';
import { copyPackage } from '../../support/package-copy.ts';
import { openTerminal } from '../../support/terminal.ts';
import { sandbox } from '../../support/test-sandbox.ts';

/** npm keeps the developer's own registry and cache; all that it installs runs in the sandbox. */
const npm = (cwd: string, ...args: string[]) =>
  execa('npm', [...args, '--no-audit', '--no-fund', '--prefer-offline'], {
    cwd,
    env: inject('npmEnvironment'),
    extendEnv: false,
  });

test('packed and installed elsewhere, the demo plays to its end on screen and leaves nothing behind', async () => {
  const box = sandbox();
  const [source, prefix, temporary] = ['source', 'prefix', 'tmp'].map((name) => join(box.root, name));
  // What is built already is packed, so the copy goes without the step that builds.
  copyPackage(source);
  const manifest = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
  box.write({ [join(source, 'package.json')]: JSON.stringify({ ...manifest, scripts: {} }) });
  await npm(source, 'pack', '--pack-destination', box.root);
  const tarball = readdirSync(box.root).find((name) => name.endsWith('.tgz')) ?? '';
  // Without install scripts node-pty has no binary on Linux, so this also takes the way round it.
  await npm(box.root, 'install', '--global', '--prefix', prefix, '--ignore-scripts', `./${tarball}`);
  box.write({ [join(temporary, '.keep')]: '' });

  const omh = (...args: string[]) =>
    execa(join(prefix, 'bin', 'omh'), args, { cwd: box.project, env: box.env, extendEnv: false });
  await omh('setup', '--yes');
  expect((await omh('doctor', 'terminal', 'plain-hermes')).stdout).toContain('0 failed, 0 warnings');
  await omh('uninstall', '--all', '--yes');
  expect(readdirSync(box.home)).toEqual(['.gitconfig']);

  const demo = openTerminal(box, [join(prefix, 'bin', 'omh'), 'demo'], {
    cols: 150,
    rows: 52,
    env: { TMPDIR: temporary },
  });
  await demo.waitFor(/Todo \d\/3[\s\S]*\[OMH\] SCRIPTED DEMO .*parallel shot ×\d/);
  await demo.waitFor(/Plan · not run[\s\S]*1 waiting for you/);
  await Promise.all([
    demo.waitFor(/Count words .*scripted-mini.*scripted-busy/),
    demo.waitFor(/Shorten long text .*repair 1/, 240_000),
  ]);
  await demo.waitFor('Demo finished: verified', 240_000);
  expect(demo.screen().match(/Test · verified/g)?.length).toBeGreaterThanOrEqual(3);
  expect(demo.screen()).toMatch(/^ Proved: .* without the change/m);

  await demo.prompt();
  await demo.submit('/exit');
  expect((await demo.exited).exitCode).toBe(0);
  expect(readdirSync(temporary).filter((name) => /^(omh|hermes)/.test(name))).toEqual([]);
  expect(existsSync(box.hermesHome)).toBe(false);
}, 480_000);

test('with no terminal, what `npm start` runs is the demo, and it prints the result', async () => {
  const { scripts } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
  const { exitCode, stdout, stderr } = await sandbox().omh([...scripts.start.split(' ').slice(2), '--json']);
  const run = JSON.parse(stdout);
  expect([exitCode, run.status, stderr]).toEqual([0, 'verified', expect.stringContaining('Scripted demo')]);
  expect(run.proof).toMatchObject({ grade: 'proved', unchecked: [] });
  expect(run.nodes.find(({ id }) => id === 'count').route.attempts[0]).toMatchObject({
    model: 'scripted-busy',
    error: expect.stringMatching(/quota/i),
  });
}, 300_000);
