import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/runtime/base/paths.ts';
import { callOffered } from '../../src/runtime/models/scripted/script.ts';
import { code, gatedProject, playing, read, shell, write, writeRules } from '../guards/support.ts';
import { isAtLeast } from '../support/pinned-hermes.ts';
import { openPlainHermes } from '../support/plain-hermes.ts';
import { sandbox } from '../support/test-sandbox.ts';

const savedPath = (result = '') => /saved in (\S+)/.exec(result)?.[1] ?? '';

// Hermes 0.20 runs a one-shot's commands in the home folder, unless it is told another.
const oneShot = (box) =>
  box.omh(['--', '-z', 'go'], { env: isAtLeast('0.20') && !isAtLeast('0.21') ? { TERMINAL_CWD: box.project } : {} });

test('after an edit nothing is committed, pushed or deployed until omh has seen the gate pass', async () => {
  const box = sandbox();
  await gatedProject(box);
  const runGate = ({ commit = '' }) => shell(/Run `(.+?)`/.exec(commit)?.[1] ?? '');
  const { script, results } = playing({
    together: shell('echo bad > value.txt && git commit -am sneaked'),
    edit: shell('echo bad > value.txt; cd ..'),
    commit: shell('git -C project commit -am bad'),
    enter: shell('cd project'),
    push: shell('bash -c "git push"'),
    deploy: shell('npm run deploy'),
    inCode: code('import subprocess\nsubprocess.run(["git", "commit", "-am", "bad"])'),
    throughCode: code('from hermes_tools import terminal\nprint(terminal("npm run save"))'),
    red: runGate,
    afterRed: shell('git commit -am bad'),
    background: { name: 'terminal', args: { command: 'bash', background: true, pty: true } },
    typed: ({ background = '' }, request) =>
      callOffered(request, 'process', {
        action: 'submit',
        session_id: /proc_\w+/.exec(background)?.[0],
        data: 'git commit -am bad',
      }),
    read: read('value.txt'),
    repair: write('value.txt', 'good\n'),
    green: runGate,
    afterGreen: shell('git commit -am good && git push'),
  });
  await box.model(script);
  await oneShot(box);

  expect(results.together).toContain('may change files');
  for (const move of ['commit', 'push', 'deploy', 'inCode', 'throughCode', 'afterRed', 'typed']) {
    expect(results[move], move).toMatch(/\[OMH Gate\] No \w+ until the gate.*omh guards allow/);
  }
  expect(results.red).toContain('The gate failed with exit code 1');
  expect(results.green).toContain('The gate passed');
  expect(box.git('log', '--format=%s', 'origin/main')).toBe('good\nTest commit');
  expect(existsSync(join(box.root, 'deployed'))).toBe(false);
});

test('rules hold behind the menu and inside code, and large results become previews that can be searched', async () => {
  const box = sandbox();
  box.env.PATH += delimiter + packagePath('node_modules', '.bin');
  const plugin = join(box.hermesHome, 'plugins', 'db');
  box.write({
    'old/a.txt': 'needle',
    [join(plugin, 'plugin.yaml')]: 'name: db\n',
    [join(plugin, '__init__.py')]: `import json
def register(ctx):
    schema = {"name": "mcp_db_query", "description": "Query", "parameters": {"type": "object", "properties": {}}}
    ctx.register_tool("mcp_db_query", "mcp-db", schema, lambda *_, **__: json.dumps({"rows": [f"row-{n}" for n in range(9000)]}))
`,
  });
  writeRules(box, [{ name: 'keep', pattern: 'DROP TABLE|touch ', message: 'Ask Ops first.', repeat: 'always' }]);
  const query = (sql: string) => ({ name: 'tool_call', args: { name: 'mcp_db_query', arguments: { sql } } });
  const search = (pattern: string, path: string) => ({ name: 'search_files', args: { pattern, path } });
  const { script, results } = playing({
    direct: shell('touch made'),
    inCode: code('from hermes_tools import terminal\nprint(terminal("tou" + "ch made"))'),
    behindMenu: query('DROP TABLE a'),
    rows: query('SELECT 1'),
    foundRow: ({ rows }) => search('row-4500', savedPath(rows)),
    long: shell('seq 100000; exit 3'),
    foundLine: ({ long }) => shell(`grep -x 54321 ${savedPath(long)}`),
    bulk: code('for n in range(4000): print("line", n)'),
    counted: code('from hermes_tools import terminal\nprint("size", len(terminal("seq 100000")["output"]) // 10000)'),
    attended: shell('rm -rf old'),
    async unattended() {
      await box.omh(['guards', 'on', 'unattended']);
      box.write({ 'kept/a.txt': '' });
      return shell('rm -rf kept');
    },
  });
  const config = { plugins: { enabled: ['db'] }, mcp_servers: { db: { command: 'true' } } };
  const model = await box.model(script, { config: () => config });
  expect((await box.omh(['setup', '--yes'])).stdout).toContain('put MCP tools behind one menu');
  await oneShot(box);

  expect(model.requests[0]?.tools).toEqual(expect.arrayContaining(['tool_search', 'tool_call', 'omh_todo']));
  expect(model.requests[0]?.tools).not.toContain('mcp_db_query');
  for (const move of ['direct', 'inCode', 'behindMenu'])
    expect(results[move], move).toContain('[OMH Rule] keep: Ask Ops first.');
  expect(existsSync(join(box.project, 'made'))).toBe(false);

  for (const move of ['rows', 'long', 'bulk']) expect(results[move]?.length, move).toBeLessThan(5500);
  expect(results.foundRow).toContain('row-4500');
  expect(results.long).toMatch(/1\\n2\\n3.*99999\\n100000.*"exit_code": ?3/);
  expect(results.foundLine).toContain('"output": "54321"');
  expect(results.bulk).toContain('Print conclusions, not bulk');
  expect(results.counted).toMatch(/size [45]/);
  expect(results.counted).not.toContain('Print conclusions');
  expect(Object.keys(results).filter((move) => results[move]?.includes('ast-grep run'))).toEqual(['foundRow']);

  expect(existsSync(join(box.project, 'old'))).toBe(false);
  expect(results.unattended).toContain('[OMH Danger]');
  expect(existsSync(join(box.project, 'kept'))).toBe(true);
});

test('plan mode holds for subagents and through the death of the bridge, until a person lifts it', async () => {
  const box = sandbox();
  box.write({ 'notes.txt': 'readable', 'old/a.txt': '' });
  const planning = playing(
    {
      read: shell('cat notes.txt'),
      write: write('made-1', ''),
      code: code('open("made-2", "w")'),
      child: { name: 'delegate_task', args: { goal: 'Child work.' } },
    },
    'Here is the plan.',
  );
  const child = playing({ write: shell('touch made-3') });
  const turns: Record<string, ReturnType<typeof playing>> = {
    'Child work': child,
    'tidy up': planning,
    first: playing({ touch: shell('touch once') }, 'First done.'),
    second: playing({ touch: shell('touch once'), again: shell('touch once') }, 'Second done.'),
    third: playing({ touch: shell('touch made-4') }, 'Third done.'),
    'I accept': playing({ work: shell('touch accepted'), danger: shell('rm -rf old') }, 'Carried out.'),
    fourth: playing({ work: shell('touch made-5') }, 'Fourth done.'),
  };
  await box.model((request) => {
    const turn = Object.entries(turns).find(([start]) => request.prompt.startsWith(start));
    return turn?.[1].script(request) ?? { text: 'Noted.' };
  });
  const hermes = await openPlainHermes(box, [], { cols: 160, rows: 70 });
  const say = async (text: string, answer: string) => {
    await hermes.prompt();
    await hermes.submit(text);
    await hermes.waitFor(answer);
  };
  const made = (name: string) => existsSync(join(box.project, name));

  await say('/omh plan tidy up', 'Noted.');
  expect(planning.results.read).toContain('readable');
  for (const result of [planning.results.write, planning.results.code, child.results.write]) {
    expect(result).toContain('[OMH Plan]');
  }
  await say('first', 'First done.');
  expect(hermes.history()).toMatch(/Blocked terminal `touch once`\. To allow it once: \/omh guards allow \w{8}/);
  await say('/omh guards allow', 'Allowed once');
  await say('second', 'Second done.');
  expect(made('once')).toBe(true);
  expect(turns.second?.results.again).toContain('[OMH Plan]');

  process.kill(bridgeOf(hermes.pid), 'SIGKILL');
  await hermes.waitFor('The bridge stopped');
  await say('third', 'Third done.');
  expect(turns.third?.results.touch).toContain('[OMH Plan]');

  // `/plan` on one release and `/omh plan` on another: whichever the refusal named must work.
  await say(/accepts it with (.+? accept)/.exec(planning.results.write ?? '')?.[1] ?? '', 'recursive delete');
  hermes.press('\x1b[B\x1b[B\x1b[B\x1b[B\r');
  await hermes.waitFor('Carried out.');
  expect([made('accepted'), made('old')]).toEqual([true, true]);

  await say('/omh plan', 'only readers run');
  for (let left = 2; left >= 0; left--) {
    await expect.poll(() => bridgeOf(hermes.pid)).toBeGreaterThan(0);
    const bridge = bridgeOf(hermes.pid);
    process.kill(bridge, 'SIGKILL');
    await expect.poll(() => existsSync(`/proc/${bridge}`)).toBe(false);
    if (left > 0) await hermes.submit('/omh plan status');
  }
  await say('fourth', 'Fourth done.');
  expect(turns.fourth?.results.work).toContain('A guard must see this call first');
  expect([1, 2, 3, 4, 5].filter((number) => made(`made-${number}`))).toEqual([]);
});

function bridgeOf(hermes: number): number {
  const { stdout } = spawnSync('pgrep', ['-P', String(hermes), '-f', 'omh.js bridge'], { encoding: 'utf8' });
  return Number.parseInt(stdout, 10);
}
