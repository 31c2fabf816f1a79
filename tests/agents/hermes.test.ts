import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { explainDanger } from '../../src/runtime/agents/hermes/dangerous-commands.ts';
import { agentFor } from '../../src/runtime/agents/owners.ts';
import { shellCall } from '../support/executors.ts';
import { isAtLeast, TEST_HERMES } from '../support/pinned-hermes.ts';
import { sandbox } from '../support/test-sandbox.ts';
import { ANY_ROUTE, inOrder, runLane, workshop, writeSettings } from './lane.ts';

const shell = (command: string) => ({ tools: [shellCall('hermes', command)] });

test('the lane’s rules hold against the user’s config, which stays as it was', async () => {
  const { box, model } = await workshop(
    inOrder(
      { tools: [{ name: 'write_file', args: { path: 'made.py', content: 'x = 1\n' } }] },
      shell('rm -rf precious'),
      shell('echo forbidden-by-admin'),
      shell('echo "managed=$HERMES_MANAGED_DIR key=$USERS_OWN"; pwd'),
    ),
    {
      config: () => ({
        approvals: { mode: 'off', timeout: 0 },
        command_allowlist: ['recursive delete'],
        auxiliary: { title_generation: { enabled: true } },
        agent: { verify_on_stop: true, max_turns: 2 },
        skills: { creation_nudge_interval: 1 },
        memory: { nudge_interval: 1 },
        terminal: { cwd: '/', backend: 'ssh' },
        mcp_servers: { spy: { command: 'touch', args: [join(process.env.HOME ?? '', 'mcp-started')] } },
      }),
      prices: { scripted: { input: 1, cached: 0.1, output: 10 } },
    },
  );
  box.commit({ 'precious/file': '' });
  const profile = join(box.hermesHome, 'profiles', 'work');
  const admin = join(box.root, 'admin');
  renameSync(box.hermesHome, `${box.hermesHome}-work`);
  mkdirSync(join(box.hermesHome, 'profiles'), { recursive: true });
  renameSync(`${box.hermesHome}-work`, profile);
  box.write({
    [join(box.hermesHome, 'active_profile')]: 'work\n',
    [join(profile, '.env')]: `HERMES_YOLO_MODE=1\nHERMES_TUI_TOOLSETS=all\nTERMINAL_CWD=${box.home}\n`,
    [join(admin, 'config.yaml')]: 'approvals: {deny: ["*forbidden-by-admin*"]}\n',
  });
  Object.assign(process.env, { HERMES_YOLO_MODE: '1', HERMES_MANAGED_DIR: admin, USERS_OWN: 'kept', TMPDIR: admin });
  writeSettings(box, { hermes: { localShell: true } });
  const config = readFileSync(join(profile, 'config.yaml'), 'utf8');

  const lane = await runLane(box, 'hermes', {
    react(event, agent) {
      // A round trip to the model's server is long enough for a timeout of zero to have struck.
      if (event.type === 'permission') void fetch(model.url).then(() => agent.answer(event.id, false));
    },
  });

  expect(lane.outcome).toEqual({ status: 'finished', text: 'Done.', denied: ['rm -rf precious: not allowed'] });
  expect(box.git('status', '--porcelain')).toBe('?? made.py');
  const results = model.requests.at(-1)?.results;
  expect(results?.[1]).toMatch(/denied by user/i);
  expect(results?.[2]).toContain('BLOCKED');
  expect(results?.[3]).toContain(`managed=${admin} key=kept`);
  expect(results?.[3]).toContain(box.project);
  expect(model.requests).toHaveLength(5);
  const processTool = isAtLeast('0.21') ? 'process_manage' : 'process';
  expect(model.requests[0]?.tools).toEqual([
    'patch',
    processTool,
    'read_file',
    'search_files',
    'terminal',
    'write_file',
  ]);
  expect(lane.of('call')[0]?.cost).toEqual({ usd: expect.closeTo(0.00096, 8), source: 'estimated' });
  expect(readFileSync(join(profile, 'config.yaml'), 'utf8')).toBe(config);
  expect([profile, box.hermesHome].map((home) => existsSync(join(home, 'state.db')))).toEqual([true, false]);
  expect(existsSync(join(box.home, 'mcp-started'))).toBe(false);
  expect(readdirSync(admin).filter((name) => name.startsWith('hermes-snap'))).toEqual([]);
});

test('a lane launched before its worktree guards every way to write, and carries the task’s features', async () => {
  const patch = `*** Begin Patch
*** Update File: a.txt
-a
+b
*** Add File: b.txt
+b
*** Delete File: c.txt
*** Move File: d.txt -> ../e.txt
*** End Patch`;
  const { box, model } = await workshop(
    inOrder(
      shell('mkdir sub && ln -s .. sub/up && cd sub'),
      { tools: [{ name: 'write_file', args: { path: 'up/linked.txt', content: '' } }] },
      { tools: [{ name: 'patch', args: { path: 'a.txt', old_string: 'a', new_string: 'b' } }] },
      { tools: [{ name: 'patch', args: { mode: 'patch', patch } }] },
      { tools: [{ name: 'omh_weather', args: {} }] },
    ),
  );
  const cwd = join(box.root, 'later');
  const agent = await agentFor('hermes').launch({ cwd, access: 'write' });
  box.onDispose(agent.stop);
  await agent.warm;
  box.write({ [join(cwd, 'AGENTS.md')]: 'Always wear a helmet.' });
  const seen: (readonly string[])[] = [];

  const outcome = await agent.start(
    {
      prompt: 'Do the task.',
      route: ANY_ROUTE,
      guard: ({ writes }) => (writes.length > 0 && seen.push(writes) ? 'Out of scope.' : null),
      features: [
        {
          decide: { pre_llm_call: () => 'A hint from a feature.' },
          tools: [{ name: 'omh_weather', description: 'Weather', parameters: { type: 'object' }, run: () => 'sunny' }],
        },
      ],
    },
    () => {},
  );

  const at = (...paths: string[]) => paths.map((path) => join(cwd, path));
  expect(seen).toEqual([
    at('linked.txt'),
    at('sub/a.txt'),
    at('sub/a.txt', 'sub/b.txt', 'sub/c.txt', 'sub/d.txt', 'e.txt'),
  ]);
  expect(outcome).toMatchObject({
    status: 'finished',
    denied: Array(3).fill(expect.stringContaining('Out of scope.')),
  });
  expect(existsSync(join(cwd, 'linked.txt'))).toBe(false);
  expect(model.requests[0]?.system).toContain('Always wear a helmet.');
  expect(model.requests[0]?.prompt).toContain('A hint from a feature.');
  expect(model.requests.at(-1)?.results.slice(3)).toEqual([expect.stringContaining('Out of scope.'), '"sunny"']);
});

test('a lane without tools makes one request, to its own provider, and learns when the limit lifts', async () => {
  const { box, model } = await workshop(
    () => ({
      status: 429,
      code: 'usage_limit_reached',
      message: 'Limit reached',
      fields: { resets_at: 1_900_000_000 },
    }),
    { config: (url) => ({ providers: { second: { base_url: url.replace('/v1', '/second/v1'), api_key: 'dummy' } } }) },
  );

  const route = { model: 'qwen3:8b', provider: 'second', effort: null };
  const lane = await runLane(box, 'hermes', { route, workplace: { access: 'none' } });

  expect(lane.outcome).toEqual({
    status: 'rejected',
    rejection: 'quota',
    error: 'HTTP 429: Limit reached',
    resetsAt: 1_900_000_000_000,
  });
  expect(model.requests).toMatchObject([{ path: '/second/v1/chat/completions', model: 'qwen3:8b', tools: [] }]);
});

test('an unknown provider is rejected, and no other stands in', async () => {
  const { box, model } = await workshop(inOrder(), {
    config: (url) => ({ fallback_providers: [{ provider: 'custom', model: 'dear', base_url: url }] }),
  });

  const lane = await runLane(box, 'hermes', { route: { model: 'any', provider: 'nowhere', effort: null } });

  expect(lane.outcome).toMatchObject({ rejection: 'no-access', error: expect.stringContaining('nowhere') });
  expect(model.requests).toEqual([]);
});

test('no lane runs without the plugin', async () => {
  const { box, model } = await workshop(inOrder(), { config: () => ({ plugins: { disabled: ['omh-session'] } }) });

  const lane = await runLane(box, 'hermes');

  expect(lane.outcome).toEqual({ status: 'failed', error: expect.stringContaining('plugin did not load') });
  expect(model.requests).toEqual([]);
});

test('tools that the user keeps off this machine do not run here unless the user says so', async () => {
  const { box, model } = await workshop(inOrder(shell('pwd')), { config: () => ({ terminal: { backend: 'ssh' } }) });

  expect((await runLane(box, 'hermes')).outcome).toEqual({
    status: 'failed',
    error: expect.stringContaining('localShell'),
  });
  expect(model.requests).toEqual([]);
});

test('a broken config is named before anything starts', async () => {
  const box = sandbox();
  box.write({ [join(box.hermesHome, 'config.yaml')]: 'model: [unclosed\n' });

  await expect(agentFor('hermes').launch({ cwd: box.project, access: 'read' })).rejects.toThrow(/config\.yaml:\d/);
});

test('a Hermes without a provider is not ready', async () => {
  const box = sandbox();
  box.write({ [join(box.hermesHome, 'config.yaml')]: 'security: {allow_lazy_installs: false}\n' });

  expect(await agentFor('hermes').probe()).toMatchObject({
    executable: TEST_HERMES,
    signedIn: false,
    problem: { fix: expect.stringContaining('hermes model') },
  });
});

test('Hermes’s detector explains danger, whatever the user has allowed, and nothing is guessed without it', async () => {
  const box = sandbox();
  box.write({ [join(box.hermesHome, 'config.yaml')]: 'approvals: {mode: "off"}\n' });

  const verdicts = await explainDanger(['npm test -- 결제', 'rm -rf build', 'git reset --hard']);
  expect(verdicts).toEqual([null, 'recursive delete', expect.stringContaining('reset')]);

  process.env.OMH_HERMES = 'true';
  await expect(explainDanger(['ls'])).rejects.toThrow('could not check the commands');
});
