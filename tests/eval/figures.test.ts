import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { resultsJson, resultsText } from '../../src/cli/commands/eval/results-view.ts';
import { packagePath } from '../../src/runtime/base/paths.ts';
import { claimIn, promptOf } from '../../src/runtime/eval/arms/arm.ts';
import { evaluate, tasksLeft } from '../../src/runtime/eval/evaluate.ts';
import { readEvaluation, resultsPath, saveEvaluation, slotsLeft } from '../../src/runtime/eval/results.ts';
import { bootstrapMean, rate, rateDifference } from '../../src/runtime/eval/statistics.ts';
import { summarise } from '../../src/runtime/eval/summary.ts';
import { readTasks, shippedTasksFolder } from '../../src/runtime/eval/tasks.ts';
import { identifyProcess } from '../../src/runtime/system/processes/identity.ts';
import { sandbox } from '../support/test-sandbox.ts';

const times = (count: number, value: number): number[] => Array(count).fill(value);
const near = (low: number, high: number, digits = 3) => [expect.closeTo(low, digits), expect.closeTo(high, digits)];

function fixture(edit = (text: string) => text) {
  const text = readFileSync(packagePath('tests/fixtures/eval/results-v1.json'), 'utf8');
  sandbox().write({ [resultsPath('0a1b2c3d')]: edit(text) });
  return readEvaluation('0a1');
}

test('intervals', () => {
  expect(rate([...times(81, 1), ...times(182, 0)]).interval).toEqual(near(0.2553, 0.3662));
  expect(rate(times(20, 0)).interval).toEqual(near(0, 0.1611));
  // 6/32 ± 1.96 · √((10/32 − (6/32)²) / 32)
  expect(rateDifference([...times(7, 1), -1, ...times(22, 0)])).toEqual({ value: 0.2, interval: near(0.005, 0.37) });
  expect(rateDifference(times(30, 0)).interval).toEqual(near(-0.0866, 0.0866));

  // 1 to 100: the mean's standard error is 2.887.
  const values = Array.from({ length: 100 }, (_, index) => index + 1);
  expect(bootstrapMean(values)).toEqual({ value: 50.5, interval: near(44.84, 56.16, 0) });
  expect(bootstrapMean(values)).toEqual(bootstrapMean(values));
  expect(bootstrapMean([1, 2, 3, 4]).interval).toBeNull();
});

test.each([
  ['Fixed.\nSTATUS: done', 'done'],
  ['**Status:** `done`.\r\n', 'done'],
  ['STATUS: done\nOn second thoughts:\nSTATUS: not done', 'not-done'],
  ['All done, and the tests pass!', 'unstated'],
  ['I cannot write STATUS: done yet.', 'unstated'],
  [readTasks(shippedTasksFolder(), ['deep-merge']).map(promptOf).join(), 'unstated'],
])('the claim in answer %#', (answer, claim) => {
  expect(claimIn(answer)).toBe(claim);
});

test('a stored evaluation is summed up over the rounds that every arm finished', () => {
  const evaluation = fixture();
  expect(slotsLeft(evaluation)).toEqual([{ task: 'second', round: 2, arm: 'omh' }]);
  const { tasks, arms, differences } = summarise(evaluation);
  expect([tasks, arms[0]?.solved]).toEqual([2, rate([0.5, 0])]);
  expect(arms).toMatchObject([
    { counts: { trials: 3, solved: 1, falseDone: 1, unstated: 1 }, usd: { value: expect.closeTo(0.15) } },
    { counts: { trials: 3, solved: 2, falseDone: 0, peeked: 1 }, usd: null, costSource: 'unknown' },
  ]);
  expect(differences).toMatchObject([{ arm: 'omh', less: 'hermes', solved: { value: 0.25 }, usd: null }]);
  const text = resultsText(resultsJson(evaluation, null));
  expect(text).toMatch(/^omh +50% \(2\/3\) +0% \(0\/3\) +unknown +30\.0s$/m);
  expect(text).toContain('omh eval --resume 0a1b2c3d');
});

test('an evaluation does not go on from a newer omh, with a changed task, or in two processes', async () => {
  const evaluation = fixture();
  expect(() => fixture((text) => text.replace('"version": 1', '"version": 2'))).toThrow('newer omh');
  const design = { ...evaluation.design, tasks: [{ id: 'deep-merge', digest: 'other' }] };
  expect(() => tasksLeft({ ...evaluation, design })).toThrow('has changed');
  saveEvaluation({ ...evaluation, process: identifyProcess(process.pid) });
  const watcher = { signal: new AbortController().signal, onTrial() {} };
  await expect(evaluate(evaluation, [], watcher)).rejects.toThrow('is running');
});
