import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { TEST_HERMES } from '../support/pinned-hermes.ts';
import { habits, sh } from './support.ts';

test('hermes-health runs from the shell with no key and no config', async () => {
  const { box } = habits();
  box.write({ [join(box.hermesHome, 'logs', 'errors.log')]: '2026-01-01 10:00:00 ERROR gateway: lost its socket\n' });
  const { stdout, stderr, exitCode } = await box.omh(['habits', 'run', 'hermes-health', '--json']);
  expect(exitCode, stderr + stdout).toBe(0);
  expect(JSON.parse(stdout).message).toMatch(/^Disk: \d+% full.*\nCron: no job failed.*\n.*\n.*lost its socket/);
});

test('without a yes nothing that writes runs, and an agent can neither run nor approve', async () => {
  const { box, save } = habits();
  save('mark', [sh('touch mark')]);
  const env = { OMH_AGENT: '1' };
  const refusals = await Promise.all([
    box.omh(['habits', 'run', 'mark', '--yes']),
    box.omh(['habits', 'run', 'hermes-health'], { env }),
    box.omh(['habits', 'approve', 'mark'], { env }),
  ]);
  expect(refusals.map(({ exitCode }) => exitCode)).toEqual([1, 1, 1]);
  expect(refusals[0].stderr).toContain('omh habits approve mark');
  expect(existsSync(join(box.project, 'mark'))).toBe(false);
});

test('with nobody present, a step that needs approval hands back even where Hermes would approve it', async () => {
  const { box, save, allow } = habits();
  await box.model(() => ({ text: 'Unused.' }), {
    config: () => ({ approvals: { mode: 'off', deny: ['touch denied'] } }),
  });
  box.write({ 'build/kept': '' });
  save('tidy', [sh('touch first'), sh('rm -rf build', { else: [sh('touch round')] }), { end: 'Tidy.' }]);
  save('denied', [sh('touch denied', { else: [sh('touch round')] })]);
  allow('tidy');
  allow('denied');
  const env = { HERMES_YOLO_MODE: '1' };
  const walks = await Promise.all(
    ['tidy', 'denied'].map((name) => box.omh(['habits', 'run', name, '--json'], { env })),
  );
  expect(walks.map(({ exitCode, stdout }) => [exitCode, JSON.parse(stdout).cause])).toEqual(
    Array(2).fill([4, 'approval']),
  );
  expect(readdirSync(box.project, { recursive: true }).sort()).toEqual(['build', 'build/kept', 'first']);
});

test("a cron job exists only from the yes until an edit, and Hermes's cron runs it with no model", async () => {
  const { box, save } = habits();
  const model = await box.model(() => ({ text: 'Unused.' }));
  const file = join(box.hermesHome, 'cron', 'jobs.json');
  const jobs = () => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).jobs : []);
  const head = { folder: box.project, on: { schedule: { every: '1h', wake: true } } };
  save('beat', [sh('echo beat >> beats')], head);
  await box.omh(['habits', 'sync', 'beat']);
  expect(jobs()).toEqual([]);

  const approval = await box.omh(['habits', 'approve', 'beat']);
  expect(approval.stdout, approval.stderr).toContain('Approved beat');
  expect(jobs()).toMatchObject([{ name: 'omh reflex beat', schedule: { minutes: 60 } }]);
  await execa(TEST_HERMES, ['cron', 'run', jobs()[0].id], { env: box.env, extendEnv: false, stdin: 'ignore' });
  expect(readFileSync(join(box.project, 'beats'), 'utf8')).toBe('beat\n');
  expect(model.requests).toEqual([]);

  save('beat', [sh('echo edited >> beats')], head);
  expect((await box.omh(['habits', 'tick', 'beat'])).stdout).toBe('{"wakeAgent": false}');
  expect(readFileSync(join(box.project, 'beats'), 'utf8')).toBe('beat\n');
  await expect.poll(() => [jobs(), readdirSync(join(box.hermesHome, 'scripts'))]).toEqual([[], []]);

  await box.omh(['habits', 'approve', 'beat']);
  box.write({ [join(box.hermesHome, 'scripts', 'mine.sh')]: '' });
  expect((await box.omh(['uninstall', '--yes'])).stdout).toContain('(omh reflex beat)');
  expect([jobs(), readdirSync(join(box.hermesHome, 'scripts'))]).toEqual([[], ['mine.sh']]);
});
