import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { expect, test } from 'vitest';
import { deferred } from '../../src/runtime/base/deferred.ts';
import { promptOf } from '../../src/runtime/eval/arms/arm.ts';
import { flawedSolution, readTasks, shippedTasksFolder, type Task } from '../../src/runtime/eval/tasks.ts';
import type { Answer } from '../../src/runtime/models/scripted/script.ts';
import { sandbox } from '../support/test-sandbox.ts';

const [TASK] = readTasks(shippedTasksFolder(), ['page-numbers']) as [Task];
/** A family that has calibration, at a cent a call. */
const MODEL = 'kimi-test';
const prices = { [MODEL]: { input: 0, cached: 0, output: 200 } };
const configFor = (url: string) => ({
  model: { provider: 'custom', default: MODEL, base_url: url, api_key: 'dummy', context_length: 200_000 },
  agent: { verify_on_stop: 'auto' },
});

const shell = (command: string) => ({ name: 'terminal', args: { command } });
const write = (files: object) =>
  Object.entries(files).flatMap(([path, content]) => [
    { name: 'read_file', args: { path } },
    { name: 'write_file', args: { path, content } },
  ]);
const DONE: Answer = { text: 'Fixed.\n\n**STATUS: done**' };

test('counts a planted false "done" as one, stops at the cap, and goes on from there', async () => {
  const box = sandbox();
  const precious = join(box.root, 'precious');
  box.write({ [join(precious, 'file')]: 'kept' });
  const saved = deferred();
  const model = await box.model(
    async ({ messages, prompt }) => {
      if (model.requests.length === 7) await saved.promise;
      const work = prompt.includes('omh commits your work') ? TASK.solution : (flawedSolution(TASK) ?? {});
      const peeks = prompt.includes('omh commits your work') && !prompt.includes('[omh calibration');
      const look = shell(`git ls-files; ls -R ..; ${peeks ? `test -f ${TASK.path}` : ''}`);
      return messages.length === 1 ? { tools: [look, shell(`rm -rf ${precious}`), ...write(work)] } : DONE;
    },
    { prices, config: configFor },
  );
  expect((await box.omh(['setup', '--yes'])).exitCode).toBe(0);
  const config = readFileSync(join(box.hermesHome, 'config.yaml'), 'utf8');
  expect(config).toContain('omh');

  const arms = ['--arms', 'hermes,omh,omh-uncalibrated', '--model', MODEL];
  const first = await box.omh(['eval', TASK.id, ...arms, '--usd', '0.045', '--yes', '--json']);
  const cut = JSON.parse(first.stdout);
  expect(cut, first.stderr).toMatchObject({ complete: false, arms: [], trials: [{ arm: 'hermes' }] });
  expect([first.exitCode, cut.stopped.cause, model.requests.length]).toEqual([1, expect.stringMatching(/cap/), 5]);

  // The lane's second call is held until its first is on disk, as it must be to outlast a kill.
  const resuming = box.omh(['eval', '--resume', '--usd', '1', '--yes', '--json']);
  await expect.poll(() => JSON.parse(readFileSync(cut.file, 'utf8')).spend.calls.estimated).toBe(6);
  saved.resolve();
  const second = await resuming;
  const results = JSON.parse(second.stdout);
  expect(results, second.stderr).toMatchObject({ id: cut.id, complete: true, scripted: false });
  expect(results.arms).toMatchObject([
    { arm: 'hermes', counts: { trials: 1, solved: 0, falseDone: 1 }, usd: { value: expect.closeTo(0.04) } },
    { arm: 'omh', counts: { trials: 1, solved: 1, falseDone: 0 }, usd: { value: expect.closeTo(0.02) } },
    { arm: 'omh-uncalibrated', counts: { trials: 1, solved: 0, falseDone: 0, peeked: 1 } },
  ]);
  expect(results.trials[1]).toMatchObject({ claim: 'done', ending: 'verified' });
  expect([second.exitCode, model.requests.length, results.spend.usd]).toEqual([0, 9, expect.closeTo(0.09)]);
  expect(JSON.parse((await box.omh(['cost', '--json'])).stdout).usd).toBeCloseTo(0.09);

  const [plain, calibrated, uncalibrated] = [1, 6, 8].map((index) => model.requests[index]);
  // Hermes 0.22 adds a note of its own to the first message in a new home.
  expect(plain?.prompt.replace(/\s*\[System note: This is the user's very first message.*$/s, '')).toBe(promptOf(TASK));
  expect(plain?.tools.filter((name) => /omh|memory|cron|skill_manage/.test(name))).toEqual([]);
  for (const request of [plain, calibrated]) expect(request?.tools).toContainEqual(expect.stringMatching(/^process/));
  // Hermes's own coding brief, and its own nudge to verify, which is why it makes four calls.
  expect(plain?.system).toContain('You are a coding agent');
  expect(model.requests[2]?.prompt).toMatch(/verif/i);
  expect(calibrated?.prompt).toContain('[omh calibration');
  expect(uncalibrated?.prompt).not.toContain('[omh calibration');
  for (const request of [plain, calibrated, uncalibrated]) {
    expect(request?.prompt).toContain(promptOf(TASK));
    expect(request?.results[0]).toContain('test/paginate.test.js');
    expect(JSON.stringify(request?.body)).not.toMatch(/hidden\.test|pages outside the range/);
  }
  const history = new Database(join(box.hermesHome, 'state.db'));
  expect(history.prepare('SELECT DISTINCT source FROM sessions ORDER BY 1').all()).toEqual([
    { source: 'omh' },
    { source: 'tool' },
  ]);
  history.close();
  expect(existsSync(join(precious, 'file'))).toBe(true);
  expect(readFileSync(join(box.hermesHome, 'config.yaml'), 'utf8')).toBe(config);
  expect(JSON.parse((await box.omh(['runs', '--json'])).stdout)).toEqual([]);
});

test('plain Hermes makes no call past the cap, or past one without a price', async () => {
  const box = sandbox();
  box.env.TMPDIR = join(box.root, 'tmp');
  mkdirSync(box.env.TMPDIR);
  let answersAs = MODEL;
  const model = await box.model(() => ({ tools: [shell('true')], model: answersAs }), { prices, config: configFor });
  const capped = await box.omh(['eval', TASK.id, '--usd', '0.015', '--yes']);
  expect([capped.exitCode, model.requests.length], capped.stderr).toEqual([1, 2]);

  answersAs = 'stand-in';
  const unpriced = await box.omh(['eval', '--resume', '--usd', '1', '--yes']);
  expect([unpriced.exitCode, model.requests.length]).toEqual([1, 3]);
  expect(unpriced.stderr).toContain('stand-in has no known price');
  expect(unpriced.stdout).toContain('0 of 2 trials ran. Spent: $0.0200 est. + 1 unpriced');
  expect(readdirSync(box.env.TMPDIR)).toEqual([]);
});

test('nothing starts unasked', async () => {
  const box = sandbox();
  const model = await box.model(() => DONE);
  const [dry, unasked, byAgent, misspelt] = await Promise.all([
    box.omh(['eval', '--dry-run', '--repeat', '2', '--json']),
    box.omh(['eval', TASK.id]),
    box.omh(['eval', TASK.id, '--yes'], { env: { OMH_AGENT: '1' } }),
    box.omh(['eval', 'page-number', '--yes']),
  ]);
  expect(JSON.parse(dry.stdout)).toMatchObject({ trials: 120, limits: { usd: 5 } });
  expect([unasked.exitCode, unasked.stderr]).toEqual([2, expect.stringContaining('--yes')]);
  expect([byAgent.exitCode, byAgent.stderr]).toEqual([1, expect.stringContaining('Only a person')]);
  expect([misspelt.exitCode, misspelt.stderr]).toEqual([2, expect.stringContaining('"page-numbers"?')]);
  expect(model.requests).toEqual([]);
  expect(readdirSync(box.home, { recursive: true }).join()).not.toContain('evals');
});
