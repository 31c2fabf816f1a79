import { spawn } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { endRecordedGroup } from '../../../src/runtime/system/processes/group.ts';
import { identifyProcess, isAlive, startFromPs } from '../../../src/runtime/system/processes/identity.ts';
import { portVariables, releasePort, reservePort } from '../../../src/runtime/system/processes/ports.ts';
import { runCommand } from '../../../src/runtime/system/processes/run-command.ts';
import { sandbox } from '../../support/test-sandbox.ts';

const STUBBORN = `bash -c 'trap "" TERM; echo $$ > pid; while :; do sleep 1; done' & wait`;

function shell() {
  const box = sandbox();
  const logPath = join(box.root, 'logs/out.log');
  const pidFile = join(box.project, 'pid');
  const readPid = () => (existsSync(pidFile) ? Number(readFileSync(pidFile, 'utf8')) : 0);
  return {
    box,
    logPath,
    log: () => readFileSync(logPath, 'utf8'),
    run: (command, options = {}) => runCommand({ command, cwd: box.project, logPath, ...options }),
    pid: async () => {
      await expect.poll(readPid).toBeGreaterThan(0);
      return readPid();
    },
  };
}

test('a command is bash with pipefail and no input, and values stay values', async () => {
  const { run } = shell();
  expect(await run('exit 3 | tee out')).toMatchObject({ ending: 'exited', exitCode: 3 });
  expect((await run('kill -KILL $$')).exitCode).toBe(137);
  const variables = { ITEM: '$(touch x); é' };
  expect(await run('cat; echo "$ITEM"; echo aside >&2', { variables })).toMatchObject({
    stdout: '$(touch x); é\n',
    tail: expect.stringContaining('aside'),
  });
  await expect(run('true', { cwd: '/no/such/folder' })).rejects.toThrow(/could not start/);
  await expect(run('true', { variables: { ITEM: 'x'.repeat(200_000) } })).rejects.toThrow(/ITEM is over 128 KB/);
});

test("the host's variables do not reach a command, and the user's do", async () => {
  const { run } = shell();
  const host = [
    'NODE_ENV',
    'CLAUDECODE',
    'GIT_DIR',
    'OMH_CHANNEL',
    'OMH_CALLING_CHAT',
    'NODE_TEST_CONTEXT',
    'TERMINAL_CWD',
  ];
  for (const name of [...host, 'DATABASE_HOST']) process.env[name] = 'set';
  const names = (await run('compgen -e')).stdout.split('\n');
  expect(names.filter((name) => host.includes(name) || name.startsWith('VITEST'))).toEqual([]);
  expect(names).toEqual(expect.arrayContaining(['DATABASE_HOST', 'OMH_AGENT']));
});

test('the log is private, keeps both ends within its cap, and holds no secret or control sequence', async () => {
  const { run, log, logPath } = shell();
  await run('seq 100000', { maxLogCharacters: 1000 });
  expect(log()).toMatch(/^1\n2\n.*\[omh left out 587895 characters here\].*\n100000\n$/s);
  expect(statSync(logPath).mode & 0o777).toBe(0o600);

  const pieces = [
    '\\e[31mhello-',
    'there\\e[0m\\n-----BEGIN PRIVATE KEY-----\\n',
    'MIIEvQ\\n',
    '-----END PRIVATE KEY-----\\nend',
  ];
  await run(pieces.map((piece) => `printf -- '${piece}'`).join('; sleep 0.02; '), {
    variables: { MY_TOKEN: 'hello-there' },
  });
  expect(log()).toBe('[masked]\n[masked]\nend');
});

test('aborting ends a grandchild that ignores SIGTERM', async () => {
  const { run, pid } = shell();
  const controller = new AbortController();
  const running = run(STUBBORN, { signal: controller.signal });
  const grandchild = await pid();
  controller.abort();
  expect(await running).toMatchObject({ ending: 'aborted', exitCode: null });
  expect(identifyProcess(grandchild)).toBeNull();
  expect((await run('echo ran', { signal: controller.signal })).stdout).toBe('');
  expect((await run('sleep 600', { timeoutMs: 20 })).ending).toBe('timeout');
});

test('each lane has its own port, and its server dies with it', async () => {
  const { box, run, pid } = shell();
  const ports = await Promise.all(Array.from({ length: 200 }, reservePort));
  expect(new Set(ports).size).toBe(200);
  box.write({
    'server.js': `net.createServer().listen(process.env.PORT, '127.0.0.1', () => fs.writeFileSync('pid', '' + process.pid))`,
  });
  // Job control gives the server a group of its own, where only Linux lets omh find it.
  const ownGroup = process.platform === 'linux' ? 'set -m; ' : '';
  for (const prefix of ['', ownGroup]) {
    const command = `${prefix}rm -f pid; node -e "$(cat server.js)" & until [ -s pid ]; do sleep 0.02; done`;
    expect((await run(command, { variables: portVariables(ports[0]) })).exitCode).toBe(0);
    expect(identifyProcess(await pid())).toBeNull();
  }
  ports.forEach(releasePort);
});

test('commands die when omh is killed outright', async () => {
  const { box, pid, logPath } = shell();
  const request = JSON.stringify({ command: STUBBORN, cwd: box.project, logPath });
  const script = `import('${resolve('src/runtime/system/processes/run-command.ts')}').then((m) => m.runCommand(${request}))`;
  const parent = spawn(process.execPath, ['--import', 'tsx', '-e', script], { stdio: 'ignore' });
  box.onDispose(() => parent.kill('SIGKILL'));
  const grandchild = identifyProcess(await pid());
  parent.kill('SIGKILL');
  await expect.poll(() => isAlive(grandchild)).toBe(false);
});

test('a recorded group is ended, and another process with its PID is left alone', async () => {
  const child = spawn('sleep', ['600'], { detached: true });
  sandbox().onDispose(() => child.kill());
  const identity = identifyProcess(child.pid);
  await endRecordedGroup({ pid: child.pid, started: identifyProcess(process.pid).started });
  expect([isAlive(identity), startFromPs(child.pid)]).toEqual([true, expect.stringMatching(/\d\d:\d\d:\d\d/)]);
  await endRecordedGroup(identity);
  expect([isAlive(identity), startFromPs(child.pid)]).toEqual([false, null]);
});
