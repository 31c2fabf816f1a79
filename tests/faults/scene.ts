import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EventLog } from '../../src/runtime/base/event-log.ts';
import { StoredRun } from '../../src/runtime/engine/store.ts';
import { runJson } from '../../src/runtime/engine/views/run-json.ts';
import type { Sandbox } from '../support/sandbox.ts';
import type { Random } from './random.ts';

export const LANES = ['a', 'b', 'c', 'd', 'e'];
export const AGENT_TEXT = `begin agent\n${'a line of work\n'.repeat(20)}end\n`;

export interface SceneOptions {
  /** The plan's gate fails on the lanes' work, so nothing may ever verify it. */
  readonly red: boolean;
  /** Lane `a` is real Hermes. */
  readonly agent: boolean;
}

export type Scene = Awaited<ReturnType<typeof setScene>>;
export type RunReport = ReturnType<typeof runJson>;

/** Each attempt writes a new number, so work that was done again is told from work that was kept. */
function commandLane(id: string, random: Random): string {
  const helper = ['', 'sleep 600 &', 'setsid sleep 600 &'][random.below(3)];
  return `: lane; ${helper} echo begin $$.$RANDOM > ${id}.txt; sleep 0.08; echo end >> ${id}.txt; echo wrote ${id}`;
}

function makePlan(random: Random, { red, agent }: SceneOptions) {
  const nodes = LANES.map((id, index) => ({
    id,
    ...(agent && index === 0 ? { prompt: 'Write a.txt.' } : { run: commandLane(id, random) }),
    writes: [`${id}.txt`],
    needs: LANES.slice(0, index).filter((_, at) => at === index - 1 && random.below(4) > 0),
    ...(random.below(2) === 0 && { gate: `: gate; sleep 0.08; test -e ${id}.txt` }),
  }));
  // The gate does not look inside the files, so it cannot hide a half-done lane that omh took for done.
  const gate = `: gate; sleep 0.08; ls ${LANES.map((id) => `${id}.txt`).join(' ')}${red ? ' never.txt' : ''}`;
  return { goal: 'Write five files', gate, nodes };
}

/** All that is the user's: files, index, branch and stash. */
export function readCheckout(box: Sandbox): Record<string, string> {
  const hashOf = (path: string): string =>
    createHash('sha256')
      .update(readFileSync(join(box.project, path)))
      .digest('hex');
  const files = readdirSync(box.project).filter((name) => name !== '.git');
  const paths = [...files, '.git/index', '.git/HEAD', '.git/config', '.git/refs/heads/main', '.git/refs/stash'];
  const locks = readdirSync(join(box.project, '.git')).filter((name) => name.endsWith('.lock'));
  return { ...Object.fromEntries(paths.map((path) => [path, hashOf(path)])), locks: locks.join() };
}

/** A repository in the middle of a person's work, and a planned run in it. */
export async function setScene(box: Sandbox, random: Random, options: SceneOptions) {
  const mark = join(box.root, 'mark');
  box.env.PATH += `:${mark}`;
  box.commit({ 'edited.md': 'old\n', 'staged.md': 'old\n', '.gitignore': '.env\n' });
  box.write({ 'edited.md': 'stashed\n' });
  box.git('stash', '--quiet');
  box.write({ 'edited.md': 'new\n', 'staged.md': 'new\n', 'untracked.md': 'new\n', '.env': 'A=1\n' });
  box.git('add', 'staged.md');

  const plan = makePlan(random, options);
  const rival = { goal: 'A rival', gate: 'test -e r.txt', nodes: [{ id: 'r', run: 'touch r.txt', writes: ['r.txt'] }] };
  const [planPath, rivalPath] = [join(box.root, 'plan.json'), join(box.root, 'rival.json')];
  box.write({ [planPath]: JSON.stringify(plan), [rivalPath]: JSON.stringify(rival) });
  const checkout = readCheckout(box);
  const planned = await box.omh(['run', planPath, '--dry-run', '--json']);
  if (planned.exitCode !== 0) throw new Error(`The plan was refused: ${planned.stderr}`);
  const log = new EventLog(join(box.omhHome, 'terminal', 'events.db'));
  box.onDispose(() => log.close());
  const run = new StoredRun(log, JSON.parse(planned.stdout).id);

  return {
    ...options,
    box,
    mark,
    run,
    gate: plan.gate,
    rivalPath,
    checkout,
    /** What each lane's file held when the lane was first seen to be finished. */
    finished: new Map<string, string>(),
    /** What `omh show --json` would say, without the cost of starting it. */
    report(): RunReport {
      run.catchUp();
      return runJson(run.state);
    },
  };
}
