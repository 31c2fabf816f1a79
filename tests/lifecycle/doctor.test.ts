import { chmodSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/runtime/base/paths.ts';
import { inspectHermes } from '../../src/runtime/hermes/installation.ts';
import { sessionPluginEnv } from '../../src/runtime/hermes/session-plugin.ts';
import { useExecutors } from '../support/executors.ts';
import { copyPackage } from '../support/package-copy.ts';
import { TEST_HERMES } from '../support/pinned-hermes.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { sandbox } from '../support/test-sandbox.ts';
import { snapshotTree } from '../support/tree-snapshot.ts';

type Report = { ok: boolean; checks: { name: string; status: string; detail: string; fix: string | null }[] };

/** Each check as "status: detail → fix". The exit code must agree with them. */
async function doctor(box: Sandbox, words: string[], env = {}, program = packagePath('dist', 'omh.js')) {
  const options = { cwd: box.project, env: { ...box.env, ...env }, extendEnv: false, reject: false };
  const { stdout, exitCode } = await execa(process.execPath, [program, 'doctor', '--json', ...words], options);
  const { ok, checks }: Report = JSON.parse(stdout);
  const failed = checks.some(({ status }) => status === 'fail');
  expect([ok, exitCode]).toEqual([!failed, failed ? 1 : 0]);
  return Object.fromEntries(checks.map(({ name, status, detail, fix }) => [name, `${status}: ${detail} → ${fix}`]));
}

const matching = (patterns: Record<string, RegExp>) =>
  Object.fromEntries(Object.entries(patterns).map(([name, pattern]) => [name, expect.stringMatching(pattern)]));

test('a sound install passes by doing, calls no model, and leaves the Hermes home alone', async () => {
  const box = sandbox();
  const model = await box.model(() => ({ text: 'Never asked.' }));
  useExecutors(box, model);
  await box.omh(['setup', '--yes']);
  const before = snapshotTree(box.hermesHome);

  const checks = await doctor(box, [], { OMH_CODEX: '/no/codex', OMH_EMBEDDINGS: join(box.root, 'no-model') });
  expect(checks).toMatchObject(
    matching({
      hermes: new RegExp(`^ok: .*home in ${box.hermesHome} `),
      plugin: /^ok: Hermes loaded it with [1-9]\d* tools, and the bridge answered/,
      'plain-hermes': /^ok: Hermes loaded it with [1-9]\d* tools, and the bridge answered/,
      terminal: /^ok/,
      embeddings: /^warn: .* → .*omh embeddings fetch/,
      provider: /^ok: .*configured, not tested/,
      'claude-code': /^ok: .*subscription: configured, not tested/,
      codex: /^warn: .*optional.* → .*npm install/,
    }),
  );
  expect(Object.values(checks).filter((line) => line.startsWith('fail'))).toEqual([]);
  expect(model.requests).toEqual([]);
  expect(snapshotTree(box.hermesHome)).toEqual(before);
});

test('a plugin that is off, damaged or stale is named, and --fix mends it', async () => {
  const box = sandbox();
  await box.model(() => ({}));
  const [config, plugin] = [join(box.hermesHome, 'config.yaml'), join(box.hermesHome, 'plugins', 'omh')];
  const written = `${readFileSync(config, 'utf8')}plugins:\n  enabled:\n  - other\n`.replace(
    'memory:',
    'memory:\n  provider: omh-memory',
  );
  await box.omh(['setup', '--yes']);
  const plain = async () => (await doctor(box, ['plain-hermes']))['plain-hermes'];

  box.write({ [join(plugin, 'link.json')]: '{"version": 1, "bridge": ["/moved/node", "/moved/omh.js"]}' });
  rmSync(join(plugin, 'hooks.py'));
  expect(await plain()).toMatch(/^fail: .*another omh or Node: link.json, hooks.py.* → .*omh doctor --fix/);
  rmSync(plugin, { recursive: true });
  expect(await plain()).toMatch(/^fail: plugins.enabled lists omh, but .* → .*omh doctor --fix/);
  await box.omh(['setup', '--yes']);

  box.write({ [config]: written });
  const { HERMES_BUNDLED_PLUGINS: cache = '' } = sessionPluginEnv(await inspectHermes(TEST_HERMES));
  rmSync(join(cache, 'omh-session', 'link.json'));
  chmodSync(join(box.omhHome, 'terminal'), 0o755);
  const broken = ['plugin', 'plain-hermes', 'memory-provider', 'store'];
  expect(await doctor(box, broken)).toMatchObject(
    matching({
      plugin: /^fail: Hermes did not load the plugin omh-session: .*link.json.* → .*omh doctor --fix/,
      'plain-hermes': /^fail: plugins.enabled in .* does not list omh.* → .*omh doctor --fix/,
      'memory-provider': /^fail: .*omh-memory is missing.* → .*omh doctor --fix/,
      store: /^warn: Other users can look.* → .*omh doctor --fix/,
    }),
  );
  expect(Object.values(await doctor(box, [...broken, '--fix'])).filter((line) => !line.startsWith('ok'))).toEqual([]);
  expect(readFileSync(config, 'utf8')).toBe(`${written}  - omh\n`);
});

test('what only Hermes can tell is found: a disabled plugin, a bridge that dies, no provider', async () => {
  const box = sandbox();
  box.write({ [join(box.hermesHome, 'config.yaml')]: 'plugins:\n  disabled: [omh-session]\n' });
  await box.omh(['setup', '--yes']);
  box.write({ [join(box.hermesHome, '.env')]: 'NODE_OPTIONS=--no-such-option\n' });
  expect(await doctor(box, ['plugin', 'plain-hermes', 'provider'])).toMatchObject(
    matching({
      plugin: /^fail: Hermes did not load the plugin omh-session: disabled.* → .*plugins.disabled/,
      'plain-hermes': /^fail: Hermes loaded the plugin, but \/omh did not get through the bridge.* → .*omh bridge/,
      provider: /^fail: Hermes has no provider.* → .*hermes model/,
    }),
  );
});

test('broken files and programs are each named with place and fix, and --fix rewrites none of them', async () => {
  const box = sandbox();
  const [state, bin] = [join(box.omhHome, 'terminal'), join(box.root, 'bin')];
  box.write({
    [join(box.hermesHome, 'config.yaml')]: 'model: [a\nplugins: {}\n',
    [join(box.omhHome, 'routing', 'category-maestro.json')]: '{"profiles": {},}',
    [join(box.omhHome, 'rules', 'toolcall-rules.json')]: '{"schema_version": "v0", "rules": []}',
    [join(state, 'settings.json')]: '{"hotkey": "ctrl+c"}',
    [join(state, 'events.db')]: 'This is no database, though it is long enough to be taken for one.'.repeat(9),
    [join(state, 'habits', 'mine.yaml')]: 'steps: [',
    [join(bin, 'git')]: '#!/bin/sh\necho git version 2.20.1\n',
    [join(bin, 'omh')]: '#!/usr/bin/python3\n',
  });
  for (const name of ['git', 'omh']) chmodSync(join(bin, name), 0o755);
  const before = snapshotTree(box.home);
  expect(await doctor(box, ['--fix'], { PATH: bin })).toMatchObject(
    matching({
      install: /^warn: The `omh` on PATH, .* is not this one.* → Remove the other/,
      git: /^fail: git 2.20.1 is too old. → Install git 2.31/,
      shell: /^fail: bash does not run.* → Install bash/,
      store: /^fail: .*events.db.* → .*move it aside/i,
      settings: /^fail: .*settings.json:1:2: hotkey.* → Use ctrl/,
      hermes: /^fail: .*config.yaml:\d+:\d+: not valid YAML.* → Check the indentation/,
      plugin: /^warn: Not checked, as hermes failed/,
      routes: /^fail: .*category-maestro.json:1:17: not valid JSON.* → .*stray comma/,
      rules: /^fail: .*toolcall-rules.json:1:2: schema_version.* → Correct/,
      reflexes: /^warn: .*mine.yaml/s,
    }),
  );
  expect(snapshotTree(box.home)).toMatchObject(before ?? {});

  expect((await doctor(box, ['hermes'], { OMH_HERMES: '', PATH: bin })).hermes).toMatch(
    /^fail: .*not installed. → .*its own installer.*Run `omh setup/s,
  );
  box.write({ [join(box.hermesHome, 'active_profile')]: 'gone' });
  expect((await doctor(box, ['hermes'])).hermes).toMatch(/^fail: The profile .*gone, does not exist. → .*profile use/);
});

test('a package that lacks its files and native libraries is named, not crashed on', async () => {
  const box = sandbox();
  const program = copyPackage(join(box.root, 'install'));
  rmSync(join(box.root, 'install', 'skills'), { recursive: true });
  expect(await doctor(box, ['install', 'terminal', 'store'], {}, program)).toMatchObject(
    matching({
      install: /^fail: .* lacks skills. → Install omh again/,
      terminal: /^fail: No pseudo-terminal could be started.* → Reinstall omh/s,
      store: /^fail: .*libsql.* → Install omh again/,
    }),
  );
  mkdirSync(join(box.root, 'node_modules'));
  symlinkSync(packagePath('node_modules', '@lydell'), join(box.root, 'node_modules', '@lydell'));
  expect((await doctor(box, ['terminal'], {}, program)).terminal).toMatch(/^ok/);
});
