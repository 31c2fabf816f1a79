import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describeError } from '../../src/runtime/base/errors.ts';
import { createSandbox } from '../support/sandbox.ts';
import { FAULTS, type Fault, hasEnded, liveDriver, PATIENCE_MS, type Round, randomMoment } from './faults.ts';
import { breakChat, faultyModel, type Referee } from './hermes-faults.ts';
import { brokenInvariants } from './invariants.ts';
import { processesMarked, signalProcess, until } from './processes.ts';
import { type Random, seededRandom } from './random.ts';
import { type Scene, setScene } from './scene.ts';
import { mountSmallDisk, type SmallDisk } from './small-disk.ts';

/** Hermes takes seconds to start, so of this many runs one has a Hermes lane and one a chat. */
const HERMES_EVERY = 10;
const MAX_FAULTS_A_RUN = 20;
/** Once the faults stop, each round must bring back at least one lane. */
const MAX_QUIET_ROUNDS = 7;

export interface CampaignOptions {
  readonly count: number;
  readonly seed: number;
  /** An empty folder. */
  readonly scratch: string;
  readonly canMount: boolean;
  onProgress(line: string): void;
}

/** What a person would type next. */
function nextCommand(scene: Scene): string[] {
  const { id, status, nodes } = scene.report();
  const failed = nodes.find(({ evidence }) => evidence === 'failed');
  if (status === 'planned') return ['accept', id];
  return status === 'failed' && failed ? ['retry', id, failed.id] : ['resume', id];
}

/** Plays runs under faults until enough have hit, and brings each run to its end. */
export class Campaign {
  readonly hits: Record<string, number> = {};
  readonly runs = { verified: 0, red: 0, broken: 0 };
  readonly violations: string[] = [];
  misses = 0;
  total = 0;
  /** Dealt like cards, so that even a short campaign meets every kind. */
  private readonly deck: [string, Fault][] = [];
  private story: string[] = [];

  constructor(private readonly options: CampaignOptions) {}

  async play(): Promise<void> {
    const { count, seed, onProgress } = this.options;
    for (let index = 0; this.total < count; index++) {
      this.story = [];
      await this.playRun(index, seededRandom(seed * 100_003 + index)).catch((error) => {
        this.runs.broken++;
        this.violations.push(`run ${index}, after ${this.story.join(', ')}: ${describeError(error)}`);
        onProgress(`VIOLATION in ${this.violations.at(-1)}`);
      });
      onProgress(`run ${index}: ${this.total} of ${count} faults`);
      if (this.misses > 20 + count) this.violations.push(`"${this.deck[0]?.[0]}" hits nothing`);
      if (this.misses > 20 + count || this.runs.broken > 20) return;
    }
  }

  private readonly count = (fault: string): void => {
    this.hits[fault] = (this.hits[fault] ?? 0) + 1;
    this.total++;
    this.story.push(fault);
  };

  private async playRun(index: number, random: Random): Promise<void> {
    const folder = mkdtempSync(join(this.options.scratch, 'disk-'));
    const disk = this.options.canMount ? mountSmallDisk(folder) : null;
    const box = createSandbox(folder);
    const [agent, chat] = [index % HERMES_EVERY === 0, index % HERMES_EVERY === 1];
    let scene: Scene;
    const check = async (): Promise<void> => {
      const problems = await brokenInvariants(scene);
      if (problems.length > 0) throw new Error(problems.join('\n'));
    };
    const referee: Referee = { count: this.count, check };
    try {
      if (agent || chat)
        await box.model(agent ? faultyModel(() => scene, random, referee) : () => ({ text: 'Heard.' }));
      scene = await setScene(box, random, { red: !agent && index % 3 === 2, agent });
      box.onDispose(() => {
        for (const { pid } of processesMarked(scene.mark)) signalProcess(pid, 'SIGKILL');
      });
      if (chat) await breakChat(scene, random, referee);
      for (let quiet = 0; !hasEnded(scene); ) {
        const strikes = !agent && this.story.length < MAX_FAULTS_A_RUN && this.total < this.options.count;
        if (!strikes && ++quiet > MAX_QUIET_ROUNDS) throw new Error(`stuck: ${scene.report().reason}`);
        await this.playRound(scene, random, disk, strikes);
        await check();
      }
      const { status } = JSON.parse((await box.omh(['show', scene.run.id, '--json'])).stdout);
      if (status !== (scene.red ? 'failed' : 'verified')) throw new Error(`omh show says ${status}`);
      this.runs[scene.red ? 'red' : 'verified']++;
    } finally {
      disk?.free();
      await box.dispose();
      disk?.unmount();
      rmSync(folder, { recursive: true, force: true });
    }
  }

  private async playRound(scene: Scene, random: Random, disk: SmallDisk | null, strikes: boolean): Promise<void> {
    const command = scene.box.omh(nextCommand(scene));
    let waiting = true;
    void command.then(() => {
      waiting = false;
    });
    const before = scene.run.log.head();
    await until(() => scene.run.log.head() > before || !waiting, PATIENCE_MS);
    if (scene.run.log.head() === before) throw new Error(`stuck: ${scene.report().reason} ${(await command).stderr}`);
    const complaints: string[] = [];
    const round: Round = {
      scene,
      random,
      disk,
      waiter: command.pid ?? 0,
      isOver: () => liveDriver(scene) === null && !waiting,
      complain: (problem) => complaints.push(problem),
    };
    while (strikes && (await this.strike(round)) === 'go on');
    if (!(await until(round.isOver, PATIENCE_MS))) complaints.push('the run hangs');
    if (complaints.length > 0) throw new Error(complaints.join('\n'));
  }

  private async strike(round: Round): Promise<'go on' | 'stop'> {
    if (this.deck.length === 0) {
      // A run mostly ends while its rivals start, which leaves no room for more faults, so they come half as often.
      const all: [string, Fault][] = Object.entries(FAULTS);
      const others = all.filter(([name]) => name !== 'several omh at once');
      this.deck.push(...round.random.shuffle(all), ...round.random.shuffle(others));
    }
    const [card] = this.deck;
    if (!card) return 'stop';
    const [name, fault] = card;
    await randomMoment(round);
    if (liveDriver(round.scene) === null) return 'stop';
    if (await fault.strike(round)) {
      this.deck.shift();
      this.count(name);
      return fault.mild ? 'go on' : 'stop';
    }
    this.misses++;
    return 'stop';
  }
}
