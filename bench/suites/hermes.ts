import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { omhCommand, packagePath } from '../../src/runtime/base/paths.ts';
import { inspectHermes } from '../../src/runtime/hermes/installation.ts';
import { sessionPluginEnv } from '../../src/runtime/hermes/session-plugin.ts';
import { TEST_HERMES } from '../../tests/support/pinned-hermes.ts';
import { requestOverhead } from '../../tests/support/request-overhead.ts';
import type { Sandbox } from '../../tests/support/sandbox.ts';
import { openOmh, openTerminal } from '../../tests/support/terminal.ts';
import { type Figure, median, ms, quantile, ratio } from '../measure.ts';
import { commandOf, cpuMs, processTree } from '../processes.ts';

const START_ROUNDS = 9;
const LANES = 30;
/** V8 compacts its heaps a few times after a start. */
const SETTLE_MS = 25_000;
const IDLE_MS = 15_000;

/** Notes the time of each model call's hook, from a second plugin beside omh's. */
const CLOCK_PLUGIN = `import os, time
def register(ctx):
    def note(**_):
        with open(os.environ["HOOK_CLOCK"], "w") as file:
            file.write(str(time.time() * 1000))
    ctx.register_hook("post_api_request", note)
`;

async function start(box: Sandbox): Promise<Figure> {
  await box.model(() => ({}), { config: () => ({ agent: {} }) });
  async function untilTyped(argv: readonly string[]): Promise<number> {
    const terminal = openTerminal(box, argv);
    await terminal.prompt();
    terminal.press('x');
    const shown = await terminal.waitFor('❯ x');
    await terminal.close();
    await sleep(1000);
    return shown - terminal.startedAt;
  }
  const [bare, omh]: [number[], number[]] = [[], []];
  for (let round = 0; round <= START_ROUNDS; round++) {
    bare.push(await untilTyped([TEST_HERMES]));
    omh.push(await untilTyped(omhCommand()));
  }
  // The first round fills the caches of both.
  return ratio('start to a prompt that echoes', median(omh.slice(1)), 'hermes', median(bare.slice(1)), 1.1);
}

async function idle(box: Sandbox): Promise<Figure> {
  const terminal = openOmh(box);
  await terminal.prompt();
  await sleep(SETTLE_MS);
  const own = processTree(terminal.pid).filter((pid) => !commandOf(pid)[0]?.includes('python'));
  const used = (): number => own.reduce((sum, pid) => sum + cpuMs(pid), 0);
  const before = used();
  await sleep(IDLE_MS);
  const percent = (100 * (used() - before)) / IDLE_MS;
  await terminal.close();
  return {
    name: `idle CPU of omh's ${own.length} processes`,
    measured: `${percent.toFixed(2)}%`,
    target: '< 0.5%',
    met: percent < 0.5,
  };
}

async function toolCall(box: Sandbox): Promise<Figure> {
  const hermes = await inspectHermes(TEST_HERMES);
  const time = async (env: object): Promise<number> => {
    const options = { cwd: box.project, env: { ...box.env, ...env }, extendEnv: false };
    return Number(
      (await execa(hermes.python ?? '', [packagePath('bench', 'programs', 'time_tool_calls.py')], options)).stdout,
    );
  };
  const bare = await time({});
  const added = (await time(sessionPluginEnv(hermes))) - bare;
  return {
    name: 'time the plugin adds to a tool call',
    measured: ms(added),
    baseline: `without ${ms(bare)}`,
    target: '≤ 5 ms',
    met: added <= 5,
  };
}

async function hookToRow(box: Sandbox): Promise<Figure> {
  const clock = join(box.root, 'clock');
  const held = new Map<string, () => void>();
  const tasks = Array.from({ length: LANES }, (_, index) => ({ goal: `Lane ${index}.` }));
  await box.model(
    async ({ prompt, step }) => {
      if (!prompt.startsWith('Lane'))
        return step === 0 ? { tools: [{ name: 'delegate_task', args: { tasks } }] } : { text: 'Sent.' };
      await new Promise<void>((resolve) => held.set(prompt, resolve));
      return { tools: [{ name: 'read_file', args: { path: `file-${step}` } }] };
    },
    { config: () => ({ delegation: { max_concurrent_children: LANES }, plugins: { enabled: ['clock'] } }) },
  );
  const plugin = join(box.hermesHome, 'plugins', 'clock');
  box.write({ [join(plugin, 'plugin.yaml')]: 'name: clock\n', [join(plugin, '__init__.py')]: CLOCK_PLUGIN });
  const terminal = openOmh(box, [], { cols: 160, rows: 70, env: { HOOK_CLOCK: clock } });
  await terminal.prompt();
  await terminal.submit('split');

  const delays: number[] = [];
  for (const turn of [1, 2]) {
    for (const { goal } of tasks) {
      while (held.size < LANES) await sleep(20);
      const release = held.get(goal);
      held.delete(goal);
      release?.();
      const painted = await terminal.waitFor(new RegExp(`${goal.replace('.', '\\.')} .* turn ${turn} `));
      while (held.size < LANES) await sleep(20);
      delays.push(performance.timeOrigin + painted - Number(readFileSync(clock, 'utf8')));
    }
  }
  await terminal.close();
  const p95 = quantile(delays, 0.95);
  return {
    name: `hook to painted row, p95, ${LANES} lanes`,
    measured: ms(p95),
    baseline: `median ${ms(median(delays))}`,
    target: '≤ 100 ms',
    met: p95 <= 100,
  };
}

export async function* measure(box: Sandbox): AsyncIterable<Figure> {
  yield await start(box);
  yield await idle(box);
  yield await toolCall(box);
  const { prompt, tools } = await requestOverhead(box);
  yield { name: 'prompt added to a request', measured: `${prompt} B`, target: '≤ 3000 B', met: prompt <= 3000 };
  yield { name: 'tool schemas added to a request', measured: `${tools} B`, target: '≤ 4000 B', met: tools <= 4000 };
  yield await hookToRow(box);
}
