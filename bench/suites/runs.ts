import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { EventLog } from '../../src/runtime/base/event-log.ts';
import { listRuns, StoredRun } from '../../src/runtime/engine/store.ts';
import { readProc } from '../../src/runtime/system/processes/identity.ts';
import type { Sandbox } from '../../tests/support/sandbox.ts';
import { type Figure, ms, ratio } from '../measure.ts';

const LARGE_REPOSITORY_FILES = 10_000;
const OVERHEAD_LANES = 6;
/** Long enough for the next lane's Hermes to start meanwhile, as any real lane is. */
const PARENT_MS = 8000;

export async function* measure(box: Sandbox): AsyncIterable<Figure> {
  box.commit({ 'README.md': 'hello\n' });
  yield await criticalPath(box);
  yield await handover(box);
  yield* await scaling(box);
  yield await overhead(box);
}

/** Runs a plan to its end. Returns how long the command took, and the most memory that the driver held. */
async function timeRun(box: Sandbox, plan: object): Promise<{ elapsed: number; peakMb: number }> {
  const path = join(box.root, 'plan.json');
  box.write({ [path]: JSON.stringify({ goal: 'Benchmark', ...plan }) });
  const log = new EventLog(join(box.omhHome, 'terminal', 'events.db'));
  const before = listRuns(log).length;
  let driver: number | undefined;
  let peakMb = 0;
  const sampler = setInterval(() => {
    const runs = driver ? [] : listRuns(log);
    if (runs[0] && runs.length > before) driver = new StoredRun(log, runs[0].id).state.driver?.pid;
    peakMb = Math.max(peakMb, Number(/VmHWM:\s+(\d+)/.exec(readProc(`${driver}/status`))?.[1] ?? 0) / 1024);
  }, 250);
  const started = performance.now();
  const { exitCode, stderr } = await box.omh(['run', path, '--yes', '--json']);
  const elapsed = performance.now() - started;
  clearInterval(sampler);
  log.close();
  if (exitCode !== 0 && exitCode !== 3) throw new Error(`The run exited with ${exitCode}: ${stderr.slice(-500)}`);
  return { elapsed, peakMb };
}

async function criticalPath(box: Sandbox): Promise<Figure> {
  const ends: number[] = [];
  const nodes = Array.from({ length: 30 }, (_, index) => {
    const seconds = 1 + ((index * 7) % 11) / 5;
    const needs = index < 5 ? [] : [...new Set([index - 5, (index * 13) % (index - 3)])];
    ends.push(seconds + Math.max(0, ...needs.map((need) => ends[need] ?? 0)));
    return {
      id: `n${index}`,
      run: `sleep ${seconds}; touch n${index}`,
      writes: [`n${index}`],
      needs: needs.map((need) => `n${need}`),
    };
  });
  const path = 1000 * Math.max(...ends);
  const { elapsed } = await timeRun(box, { gate: 'test -e n29', limits: { parallel: 30 }, nodes });
  return {
    name: '30 command lanes in an uneven graph',
    measured: ms(elapsed),
    baseline: `critical path ${ms(path)}`,
    target: `≤ 1.05× + 1 s (${ms(1.05 * path + 1000)})`,
    met: elapsed <= 1.05 * path + 1000,
  };
}

async function handover(box: Sandbox): Promise<Figure> {
  let parentEnded = 0;
  let childCalled = 0;
  await box.model(async ({ prompt }) => {
    if (prompt.includes('CHILD')) {
      childCalled ||= performance.now();
    } else {
      await sleep(PARENT_MS);
      parentEnded = performance.now();
    }
    return { text: 'Done.' };
  });
  await timeRun(box, {
    nodes: [
      { id: 'a', prompt: 'PARENT' },
      { id: 'b', prompt: 'CHILD', needs: ['a'] },
    ],
  });
  const gap = childCalled - parentEnded;
  return {
    name: "a Hermes lane's first call after its parent's last reply",
    measured: ms(gap),
    target: '≤ 1 s',
    met: gap <= 1000,
  };
}

async function scaling(box: Sandbox): Promise<Figure[]> {
  const readOnly = (length: number) => ({
    nodes: Array.from({ length }, (_, index) => ({
      id: `n${index}`,
      run: 'true',
      needs: index < 50 ? [] : [`n${index - 50}`],
    })),
  });
  const [few, many] = [await timeRun(box, readOnly(200)), await timeRun(box, readOnly(2000))];
  const growth = many.peakMb / few.peakMb;
  return [
    ratio('2,000 read-only nodes: time', many.elapsed, '200 nodes', few.elapsed, 12),
    {
      name: "2,000 read-only nodes: the driver's memory",
      measured: `${many.peakMb.toFixed(0)} MB (${growth.toFixed(2)}×)`,
      baseline: `200 nodes ${few.peakMb.toFixed(0)} MB`,
      target: '≤ 12×',
      met: growth <= 12,
    },
  ];
}

/** Lanes one after another, with omh's own start counted in, against the git commands that a person would type. */
async function overhead(box: Sandbox): Promise<Figure> {
  const files = Array.from({ length: LARGE_REPOSITORY_FILES }, (_, index) => [
    `src/d${index % 100}/f${index}.txt`,
    `${index}\n`,
  ]);
  box.commit(Object.fromEntries(files));
  const lanes = Array.from({ length: OVERHEAD_LANES }, (_, index) => `lane${index}`);
  const bare = `git worktree add -q --detach "$1" && cd "$1" && touch new && git add -A && git commit -qm work && cd - && git worktree remove "$1"`;
  const started = performance.now();
  for (const lane of lanes)
    execFileSync('bash', ['-c', bare, 'bare', join(box.root, lane)], { cwd: box.project, env: box.env });
  const baseline = performance.now() - started;
  const nodes = lanes.map((id) => ({ id, run: `touch ${id}`, writes: [id] }));
  const { elapsed } = await timeRun(box, { limits: { parallel: 1 }, nodes });
  return ratio('a lane on 10,000 files', elapsed / OVERHEAD_LANES, 'bare git', baseline / OVERHEAD_LANES, 1.5);
}
