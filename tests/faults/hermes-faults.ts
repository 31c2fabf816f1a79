import { setTimeout as sleep } from 'node:timers/promises';
import type { Script } from '../../src/runtime/models/scripted/script.ts';
import { openOmh } from '../support/terminal.ts';
import { kill, liveDriver, PATIENCE_MS, randomMoment } from './faults.ts';
import { signalProcess, until } from './processes.ts';
import type { Random } from './random.ts';
import { AGENT_TEXT, type Scene } from './scene.ts';

export interface Referee {
  count(fault: string): void;
  /** Checks the invariants. */
  check(): Promise<void>;
}

/** A model that writes `a.txt`. Its first answers meet the faults: a cut stream, or a kill while the lane waits for it. */
export function faultyModel(scene: () => Scene, random: Random, { count }: Referee): Script {
  const due = ['model stream cut', ...random.shuffle(['model stream cut', 'Hermes lane killed', 'driver killed'])];
  let answered = 0;
  return async ({ results, tools, body }) => {
    const write = { tools: [{ name: 'write_file', args: { path: 'a.txt', content: AGENT_TEXT } }] };
    const written = results.some((result) => result.includes('bytes_written'));
    const answer = written ? { text: 'I wrote the file, and that is all.' } : write;
    // Some faults come before the file is written and some after.
    if (!tools.includes('write_file') || !body.stream || ++answered === 3) return answer;
    const fault = due.shift();
    if (fault === 'model stream cut') {
      count(fault);
      return { ...answer, cutAt: random.fraction() };
    }
    if (fault === 'driver killed' && signalProcess(liveDriver(scene()) ?? 0, 'SIGKILL')) count(fault);
    if (fault === 'Hermes lane killed' && (await kill({ scene: scene(), isOver: () => true }, /^\S*python/)))
      count(fault);
    return answer;
  };
}

/** Kills the host as it starts. Then accepts the run in a second one, and kills its bridge and the host under the run. */
export async function breakChat(scene: Scene, random: Random, { count, check }: Referee): Promise<void> {
  const starting = openOmh(scene.box);
  await sleep(random.below(2500));
  if (signalProcess(starting.pid, 'SIGKILL')) count('host killed');
  await check();

  const host = openOmh(scene.box, [], { rows: 50 });
  await host.prompt();
  await host.submit(`/omh accept ${scene.run.id}`);
  if (!(await until(() => scene.report().status !== 'planned', PATIENCE_MS))) throw new Error(host.screen());
  const round = { scene, random, isOver: () => liveDriver(scene) === null };
  await randomMoment(round);
  if (await kill(round, /omh\.js bridge/)) count('bridge killed');
  await randomMoment(round);
  if (signalProcess(host.pid, 'SIGKILL')) count('host killed');
  await until(round.isOver, PATIENCE_MS);
  await check();
}
