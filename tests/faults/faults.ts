import { setTimeout as sleep } from 'node:timers/promises';
import { driverPid } from '../../src/runtime/engine/standing.ts';
import { processesMarked, signalProcess, until } from './processes.ts';
import type { Random } from './random.ts';
import type { Scene } from './scene.ts';
import { limitFileSize, type SmallDisk } from './small-disk.ts';

export const PATIENCE_MS = 180_000;

/** One start of a run's driver, until it has left or died. */
export interface Round {
  readonly scene: Scene;
  readonly random: Random;
  readonly disk: SmallDisk | null;
  /** The omh command that waits for the run. */
  readonly waiter: number;
  isOver(): boolean;
  complain(problem: string): void;
}

export interface Fault {
  /** The run goes on under it, so another fault follows in the same round. */
  readonly mild?: true;
  /** True when it hit something. */
  strike(round: Round): Promise<boolean>;
}

export function liveDriver({ run }: Scene): number | null {
  run.catchUp();
  return driverPid(run.state);
}

/** Kills the first such process that shows itself before the round is over. */
export async function kill(round: Pick<Round, 'scene' | 'isOver'>, command: RegExp): Promise<boolean> {
  let hit = false;
  const tryOnce = (): boolean => {
    const target = processesMarked(round.scene.mark).find((each) => command.test(each.command));
    hit = target !== undefined && signalProcess(target.pid, 'SIGKILL');
    return hit || round.isOver();
  };
  await until(tryOnce, PATIENCE_MS, 15);
  return hit;
}

const signalDriver = (signal: NodeJS.Signals, options = {}): Fault => ({
  strike: async ({ scene }) => signalProcess(liveDriver(scene) ?? 0, signal, options),
});

/** It counts only if the run suffered from it: with room left, a run may pass without noticing. */
async function fillDisk({ scene, random, disk, isOver }: Round): Promise<boolean> {
  const driver = liveDriver(scene);
  if (driver === null) return false;
  if (disk) disk.fill(4096 * random.below(2) * random.below(24));
  else limitFileSize(driver, 64 * random.below(8));
  await until(isOver, PATIENCE_MS);
  await until(() => processesMarked(scene.mark).length === 0, 5000, 50);
  disk?.free();
  const { status, reason, nodes, warnings } = scene.report();
  const said = [reason, ...warnings, ...nodes.map((node) => node.reason)].join();
  return status === 'interrupted' || /No space|too large|SIGXFSZ|code 153|disk/.test(said);
}

/** Verified, or failed by its own gate and not by a fault. */
export function hasEnded(scene: Scene): boolean {
  const { status, receipts, nodes } = scene.report();
  const judged = nodes.every(({ evidence }) => evidence === 'reported' || evidence === 'verified');
  return status === 'verified' || (scene.red && status === 'failed' && judged && receipts.at(-1)?.exitCode === 2);
}

/** Another run, a second waiter and a clean-up, all in the same repository. */
async function startRivals({ scene, complain }: Round): Promise<boolean> {
  const { box, run, rivalPath } = scene;
  const overlapped = liveDriver(scene) !== null;
  const [rival, ...others] = await Promise.all([
    box.omh(['run', rivalPath, '--yes']),
    box.omh(['clean']),
    box.omh(['resume', run.id, '--detach']),
  ]);
  for (const { failed, command, stdout, stderr } of [rival, ...others]) {
    if (failed) complain(`a rival failed: ${command}: ${stdout.slice(-500)} ${stderr.slice(-500)}`);
  }
  return overlapped;
}

/** The faults that need no Hermes. */
export const FAULTS = {
  'driver killed': signalDriver('SIGKILL'),
  'driver terminated': signalDriver('SIGTERM'),
  'driver killed with its group': signalDriver('SIGKILL', { group: true }),
  'git killed': { mild: true, strike: (round) => kill(round, /^git /) },
  'lane killed': { mild: true, strike: (round) => kill(round, /^bash .* -- : lane;/) },
  'gate killed': { mild: true, strike: (round) => kill(round, /^bash .* -- : gate;/) },
  'disk full': { strike: fillDisk },
  'waiting command killed': { mild: true, strike: async ({ waiter }) => signalProcess(waiter, 'SIGKILL') },
  'several omh at once': { strike: startRivals },
} satisfies Record<string, Fault>;

/** A moment is counted in the run's events, so that a slow machine meets the same moments as a fast one. */
export async function randomMoment({
  scene,
  random,
  isOver,
}: Pick<Round, 'scene' | 'random' | 'isOver'>): Promise<void> {
  const { log } = scene.run;
  const target = log.head() + random.below(7);
  await until(() => log.head() >= target || isOver(), PATIENCE_MS, 5);
  await sleep(random.below(30));
}
