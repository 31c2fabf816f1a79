import { listNames } from '../../base/text/words.ts';
import type { PastResult } from '../../engine/graph/expander.ts';
import type { CommandNode } from '../../engine/graph/node.ts';
import { ask, gateVerdict, Halt, passed, requireGate, together } from '../flow/steps.ts';
import type { Workflow } from '../flow/workflow.ts';
import { background, paragraphs, section } from '../parts/prose.ts';

const REPEATS = 7;
/** However steady the samples are, a smaller share than this is not called a gain. */
const LEAST_GAIN = 0.02;
const CLOCK_RESOLUTION_MS = 2;
const BENCH_FILE = /(?:^|[/._-])bench(?:es|marks?)?(?:[/._-]|$)/i;

export const perf: Workflow = {
  *steps(flow) {
    const gate = requireGate(flow.gate);
    const question = 'Which command runs the slow workload? omh will time it.';
    const bench =
      flow.options.bench ?? (yield* ask({ id: 'bench', title: 'Name the workload', phase: 'Measure', question }));
    if (!bench) throw new Halt('there is no command to time. Give one with --bench COMMAND.');
    const prompt = paragraphs(
      `You are the optimizer. Make \`${bench}\` faster, for this goal:\n${flow.goal}`,
      'Profile it, then change the one path that costs most. Keep its behaviour, and leave the benchmark alone. ' +
        'You are given its times in seconds. omh measures again, and keeps nothing that is within the noise.',
      background(flow.given),
    );
    const lane = { id: 'optimize', title: 'Change the hot path', phase: 'Change', category: 'deep', prompt, gate };
    const [before, change, after, control] = yield* together([
      measure('before', bench),
      { kind: 'agent', ...lane, needs: ['before'], writes: ['**'], apart: true },
      { ...measure('after', bench), needs: ['optimize'], on: ['optimize'] },
      // The old code once more, so that a machine which merely became quieter is not taken for a gain.
      { ...measure('control', bench), needs: ['after'] },
    ]);
    const broken = [before, change, after, control].find(({ status }) => status !== 'succeeded');
    if (broken) throw new Halt(`nothing was kept. ${broken.id}: ${broken.error}`);
    if (!passed(change)) throw new Halt(`nothing was kept. ${gateVerdict(change)}`);
    const rigged = change.files.filter((file) => BENCH_FILE.test(file));
    if (rigged.length > 0) throw new Halt(`nothing was kept: the change edits the benchmark (${listNames(rigged)})`);

    const { gain, noise, report } = compare(timesOf(before), timesOf(after), timesOf(control));
    if (gain <= noise)
      throw new Halt(`nothing was kept: a gain of ${gain} ms is within the noise of ${noise} ms`, report);
    flow.record({ keep: [change.id] });
    return { report: paragraphs(`Kept the change to ${listNames(change.files)}.`, report) };
  },
};

/** Bash's own clock times the command, so nothing that it prints counts. The first run only warms caches. */
function measure(id: string, bench: string): CommandNode {
  const run = `workload() (\n${bench}\n)
TIMEFORMAT=%R
workload >&2 || exit
for _ in {1..${REPEATS}}; do { time workload >&3 2>&3; } 3>&2 2>&1 || exit; done`;
  return { kind: 'command', id, title: `Measure: ${id}`, phase: id === 'before' ? 'Measure' : 'Compare', run };
}

/** In milliseconds, fastest first. Some locales write a decimal comma. */
function timesOf({ id, output }: PastResult): number[] {
  const times = output
    .trim()
    .split('\n')
    .map((line) => Math.round(1000 * Number(line.replace(',', '.'))));
  if (times.length !== REPEATS || times.some(Number.isNaN)) throw new Halt(`${id} gave no times`);
  return times.sort((a, b) => a - b);
}

function compare(
  before: number[],
  after: number[],
  control: number[],
): { gain: number; noise: number; report: string } {
  const median = (times: number[]): number => times[REPEATS >> 1] ?? 0;
  // Without the fastest and the slowest, since one hiccup says little.
  const spread = (times: number[]): number => (times.at(-2) ?? 0) - (times[1] ?? 0);
  const old = Math.min(median(before), median(control));
  const gain = old - median(after);
  const noise = Math.max(...[before, after, control].map(spread), Math.ceil(old * LEAST_GAIN), CLOCK_RESOLUTION_MS);
  const rows = Object.entries({ before, after, control }).map(
    ([name, times]) => `${name}: median ${median(times)} ms of ${times.join(', ')}`,
  );
  return { gain, noise, report: section('Measured', [...rows, `gain ${gain} ms, noise ${noise} ms`]) };
}
