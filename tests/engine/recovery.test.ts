import { spawn } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { EventLog } from '../../src/runtime/base/event-log.ts';
import { watchRuns } from '../../src/runtime/engine/watch.ts';
import { isRunning, project } from './support.ts';

test('a killed driver reads as interrupted, leaves no process, and resumes without redoing finished lanes', async () => {
  const box = project();
  const log = new EventLog();
  let views = [];
  box.onDispose(
    watchRuns(log, { channel: 'another', cwd: box.project }, (latest) => {
      views = latest;
    }),
  );
  const nodes = [
    { id: 'done', run: `echo x >> ${box.outside('count')}; touch done`, writes: ['done'] },
    {
      id: 'cut',
      run: `echo x >> cut; echo $$ > ${box.outside('pid')}; ${box.until('go')}`,
      writes: ['cut'],
      needs: ['done'],
    },
    { id: 'later', run: 'true', needs: ['cut'] },
  ];
  const started = await box.run({ gate: 'test -e done -a "$(cat cut)" = x', nodes }, ['--detach']);
  expect(started).toMatchObject({ exitCode: 0, status: 'running' });
  const lane = await box.written('pid');
  await expect.poll(() => views[0]?.lanes.map(({ evidence }) => evidence)).toEqual(['reported', 'running', 'not_run']);
  expect(views[0].todo.items.map(({ state }) => state)).toEqual(['done', 'active', 'pending', 'pending']);

  process.kill((await box.json(['runs']))[0].pid, 'SIGKILL');
  await expect.poll(() => [views[0].status, isRunning(lane)]).toEqual(['interrupted', false]);
  expect(await box.json(['show', started.id])).toMatchObject({
    exitCode: 0,
    pid: null,
    evidence: { done: 'reported', cut: 'interrupted' },
  });

  box.signal('go');
  box.write({ 'README.md': 'edited meanwhile\n' });
  const resumed = await Promise.all([1, 2].map(() => box.json(['resume', started.id])));
  expect(resumed).toMatchObject([{ exitCode: 0 }, { exitCode: 0, node: { cut: { attempts: 2 } } }]);
  expect(resumed[0].warnings).toEqual([expect.stringMatching(/main checkout changed.*README.md/)]);
  expect([box.read('count'), box.worktrees()]).toEqual(['x\n', 0]);
  await expect.poll(() => views[0].waiting).toMatchObject([{ kind: 'land' }]);
});

test('on real git, a run that is killed again and again ends as an uninterrupted one does', async () => {
  const box = project();
  const nodes = ['a', 'b', 'c', 'd'].map((id, index) => ({
    id,
    run: `echo ${id} >> ${index % 2}.txt`,
    writes: [`${index % 2}.txt`],
    gate: `grep -q ${id} ${index % 2}.txt`,
  }));
  const { id } = await box.run({ gate: 'test "$(cat 0.txt 1.txt | tr -d "\\n")" = acbd', nodes }, ['--dry-run']);
  const log = new EventLog();
  const killAt = ['step-started', 'worktree-ready', 'work-finished', 'check-finished', 'integration-started'];
  let driver = null;
  const killer = log.follow(`run:${id}`, (events) => {
    for (const { event } of events) {
      if (event.type === 'driver-started') driver = event.process.pid;
      if (event.type !== killAt[0] || !driver || !isRunning(driver)) continue;
      process.kill(driver, 'SIGKILL');
      driver = null;
      killAt.shift();
    }
  });
  box.onDispose(killer);
  let run = await box.json(['accept', id]);
  expect(run).toMatchObject({ exitCode: 1, status: 'interrupted' });
  while (run.status === 'interrupted') run = await box.json(['resume', id]);
  expect(run).toMatchObject({ status: 'verified' });
  expect(box.worktrees()).toBe(0);
});

test('an unrelated process that has the id of a dead driver or lane is left alone', async () => {
  const box = project();
  const stranger = spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
  box.onDispose(() => stranger.kill());
  const { id } = await box.run({ nodes: [{ id: 'a', run: 'true' }] }, ['--dry-run']);
  const process = { pid: stranger.pid, started: 'long ago' };
  new EventLog().append(
    `run:${id}`,
    { type: 'plan-accepted' },
    { type: 'driver-started', process },
    { type: 'process-started', process },
  );
  expect(await box.json(['runs'])).toMatchObject([{ status: 'interrupted', pid: null }]);
  expect((await box.json(['cancel', id])).status).toBe('cancelled');
  expect(isRunning(stranger.pid)).toBe(true);
});

test('cancel ends whole process groups, and clean keeps all that holds work', async () => {
  const box = project();
  const stubborn = `bash -c 'trap "" TERM; echo $$ > ${box.outside('grandchild')}; while :; do sleep 1; done' & wait`;
  const hold = (id, run) => ({ id, run: `${run}; echo up > ${box.outside(id)}; ${box.until('never')}`, writes: [id] });
  const nodes = [
    { id: 'empty', run: stubborn },
    hold('untracked', 'touch untracked'),
    hold('committed', 'touch committed; git add committed; git commit -qm work'),
    hold('damaged', 'true'),
  ];
  const { id } = await box.run({ nodes }, ['--detach']);
  const [grandchild] = await Promise.all(['grandchild', 'untracked', 'committed', 'damaged'].map(box.written));
  const run = await box.json(['cancel', id]);
  expect(run).toMatchObject({ exitCode: 0, status: 'cancelled', pid: null, evidence: { empty: 'cancelled' } });
  expect(isRunning(grandchild)).toBe(false);

  writeFileSync(join(box.git('-C', run.node.damaged.worktree, 'rev-parse', '--absolute-git-dir'), 'index'), 'garbage');
  const { kept } = await box.json(['clean']);
  expect(kept.map(({ reason }) => reason)).toEqual(
    [/uncommitted files: untracked/, /1 commit/, /could not be checked/].map((reason) => expect.stringMatching(reason)),
  );
  expect(run.nodes.map(({ worktree }) => existsSync(worktree))).toEqual([false, true, true, true]);
});

test('Ctrl-C cancels the run, and a closed window does not', async () => {
  const box = project();
  for (const [signal, status] of [
    ['SIGINT', 'cancelled'],
    ['SIGHUP', 'running'],
  ]) {
    const plan = box.plan({ nodes: [{ id: 'a', run: `echo up > ${box.outside(signal)}; ${box.until('never')}` }] });
    const command = box.omh(['run', plan, '--yes']);
    await box.written(signal);
    command.kill(signal);
    await command;
    expect((await box.json(['runs']))[0].status).toBe(status);
  }
});

test('the time cap stops a lane mid-run, and only a person who raises it starts it again', async () => {
  const box = project();
  const run = await box.run({
    gate: 'test -e README.md',
    limits: { minutes: 0.01 },
    nodes: [{ id: 'a', run: box.until('go') }],
  });
  expect(run).toMatchObject({ exitCode: 4, status: 'waiting', reason: expect.stringContaining('limits.minutes') });
  expect(run.waiting).toMatchObject([{ kind: 'cap', cap: 'minutes' }]);
  box.signal('go');
  expect(await box.json(['resume', run.id])).toMatchObject({ exitCode: 4, node: { a: { attempts: 1 } } });
  expect((await box.omh(['resume', run.id, '--minutes', '5'], { env: { OMH_AGENT: '1' } })).exitCode).toBe(1);
  expect((await box.json(['resume', run.id, '--minutes', '5'])).status).toBe('verified');
});

test('a question holds only what needs its answer', async () => {
  const box = project();
  const nodes = [
    { id: 'name', ask: 'Which name?' },
    { id: 'use', run: 'cat "$OMH_INPUTS"', needs: ['name'] },
    { id: 'other', run: 'true' },
  ];
  const run = await box.run({ nodes });
  expect(run).toMatchObject({ exitCode: 4, evidence: { name: 'waiting', use: 'not_run', other: 'reported' } });
  expect((await box.omh(['answer', run.id, 'name', 'x'], { env: { OMH_AGENT: '1' } })).exitCode).toBe(1);
  expect((await box.omh(['answer', run.id, 'name', '$(touch', 'pwned)'])).exitCode).toBe(0);
  const { node } = await box.json(['resume', run.id]);
  expect(JSON.parse(node.use.output).name).toMatchObject({ status: 'succeeded', output: '$(touch pwned)' });
});
