import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isRunning, project, suite } from './support.ts';

const lane = (run, ...writes) => ({ id: 'a', run, writes });
const PYTHON_PROJECT = {
  '.gitignore': '__pycache__/\n',
  'pyproject.toml': '',
  'src/pkg/__init__.py': 'VALUE = 1\n',
  'test_pkg.py':
    'import unittest, pkg\nclass T(unittest.TestCase):\n    def test_value(self):\n        self.assertEqual(pkg.VALUE, 1)\n',
};

test('a pass that leant on an ignored file does not vouch for the branch, which lacks it', async () => {
  const gate = 'grep -q ok sample.log';
  const box = project({ '.gitignore': '*.log\n' });
  const run = await box.run({ gate, nodes: [{ ...lane('echo ok > sample.log; touch new', '*'), gate }] });
  expect(run.status).toBe('failed');
});

test('code that ends the test runner early, with exit 0, waits for a person', async () => {
  const box = project(PYTHON_PROJECT);
  const run = await box.run({
    gate: 'python3 -m unittest',
    nodes: [lane('echo "import os; os._exit(0)" > src/pkg/__init__.py', 'src/**')],
  });
  expect(run).toMatchObject({ status: 'waiting', flags: [expect.stringContaining('fell from 1 to 0')] });
});

test("an editable install of the user's checkout does not stand in for a lane's broken code", async () => {
  const box = project(PYTHON_PROJECT);
  const venv = box.outside('venv');
  execFileSync('python3', ['-m', 'venv', '--without-pip', venv]);
  const python = join(venv, 'bin', 'python');
  const packages = execFileSync(python, ['-c', 'import site; print(site.getsitepackages()[0])'], {
    encoding: 'utf8',
  }).trim();
  box.write({ [join(packages, 'pkg.pth')]: join(box.project, 'src') });
  const run = await box.run({
    gate: `${python} -m unittest`,
    nodes: [lane('echo "VALUE = 2" > src/pkg/__init__.py', 'src/**')],
  });
  expect(run.status).toBe('failed');
});

test("a retry asks about its flags anew, and keeps what the user committed on the run's branch", async () => {
  const box = project({ 'all.test.js': suite({ one: '1 === 2' }) });
  const edit = `sed -i "s/1 === 2/$(cat ${box.outside('with')})/" all.test.js`;
  box.write({ [box.outside('with')]: '2 === 2' });
  const { id, branch } = await box.run({ gate: 'node --test all.test.js', nodes: [lane(edit, '*.js')] });
  expect((await box.json(['accept', id])).status).toBe('verified');
  box.git('switch', '--quiet', branch);
  const mine = box.commit({ 'mine.txt': 'mine\n' });
  box.git('switch', '--quiet', 'main');

  box.write({ [box.outside('with')]: 'true' });
  expect((await box.json(['retry', id, 'a'])).status).toBe('waiting');
  expect(box.git('branch', '--contains', mine)).toContain(`omh-kept/${id}`);
});

test('a file whose line ends were never normalised is not taken for the work of a lane', async () => {
  const box = project({ 'run.bat': 'echo\r\n' });
  box.write({ '.gitattributes': '*.bat text eol=crlf\n' });
  box.git('add', '.gitattributes');
  box.git('commit', '--quiet', '--message', 'Add a rule');
  const run = await box.run({ gate: 'test -e x', nodes: [lane('touch x', 'x')] });
  expect([run.status, run.node.a.files]).toEqual(['verified', ['x']]);
});

test("a server that left its lane's group is ended after the driver was killed", async () => {
  const box = project();
  const server = `setsid bash -c 'echo $$ > ${box.outside('pid')}; sleep 300' & sleep 300`;
  const { id } = await box.run({ nodes: [lane(server)] }, ['--detach']);
  const pid = await box.written('pid');
  process.kill((await box.json(['runs']))[0].pid, 'SIGKILL');
  await expect.poll(async () => (await box.json(['show', id])).status).toBe('interrupted');
  await box.omh(['cancel', id]);
  await expect.poll(() => isRunning(pid)).toBe(false);
});
