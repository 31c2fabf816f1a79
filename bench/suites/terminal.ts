import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { omhCommand, packagePath } from '../../src/runtime/base/paths.ts';
import type { Sandbox } from '../../tests/support/sandbox.ts';
import { openTerminal, type TestTerminal } from '../../tests/support/terminal.ts';
import { type Figure, median, ms, ratio } from '../measure.ts';
import { residentMb } from '../processes.ts';

const STAND_IN = packagePath('bench', 'programs', 'stand-in.cjs');
const ROUNDS = 5;
const ECHOES = 200;

type Host = 'bare' | 'tmux' | 'omh';
type Sample = Record<'echo' | 'flood' | 'interrupt', number>;

async function withHost<T>(
  box: Sandbox,
  host: Host,
  use: (terminal: TestTerminal) => Promise<T>,
  scrollback = 5000,
): Promise<T> {
  const tmux = ['tmux', '-S', `${box.root}/tmux-${performance.now()}`, '-f', '/dev/null'];
  const argv = { bare: [STAND_IN], tmux: [...tmux, 'new', STAND_IN], omh: omhCommand() }[host];
  const terminal = openTerminal(box, argv, { cols: 100, rows: 36, scrollback, env: { OMH_HERMES: STAND_IN } });
  try {
    await terminal.waitFor(host === 'omh' ? /ready;[\s\S]*\[OMH\]/ : /ready;/);
    await sleep(500);
    return await use(terminal);
  } finally {
    if (host === 'tmux') await execa('tmux', [...tmux.slice(1), 'kill-server']);
    await terminal.close();
  }
}

/** From the key to the arrival of the bytes that show its effect; `parsed` also waits for the terminal to take them in. */
async function time(terminal: TestTerminal, key: string, shown: string | RegExp, parsed = false): Promise<number> {
  const pressed = performance.now();
  terminal.press(key);
  const arrived = await terminal.waitFor(shown);
  return (parsed ? performance.now() : arrived) - pressed;
}

async function sample(terminal: TestTerminal): Promise<Sample> {
  const echoes: number[] = [];
  for (let count = 1; count <= ECHOES; count++) {
    echoes.push(await time(terminal, 'e', `echo ${count};`));
    await sleep(5 + (count % 13)); // Never in step with a frame timer.
  }
  const flood = await time(terminal, 'f', 'flooded to', true);
  terminal.press('F');
  await sleep(700);
  return { echo: median(echoes), flood, interrupt: await time(terminal, '\x03', 'stopped;', true) };
}

async function linesKeptOnce(terminal: TestTerminal): Promise<Figure> {
  await time(terminal, 'f', /flooded to[\s\S]*\[OMH\]/);
  const history = terminal.history();
  const total = Number(/flooded to (\d+);/.exec(history)?.[1]);
  const numbers = Array.from(history.matchAll(/^#(\d+) the quick/gm), ([, number]) => Number(number));
  const inPlace = numbers.filter((number, index) => number === index).length;
  const met = inPlace === total && numbers.length === total;
  return {
    name: 'flood lines in scrollback, once and in order',
    measured: `${inPlace} of ${total}`,
    target: 'all',
    met,
  };
}

async function memory(terminal: TestTerminal): Promise<Figure> {
  const sizes: number[] = [];
  for (let floods = 0; floods < 10; floods++) {
    const before = /flooded to \d+;/.exec(terminal.screen())?.[0] ?? 'none';
    terminal.press('f');
    await terminal.waitFor((screen) => /flooded to[\s\S]*\[OMH\]/.test(screen) && !screen.includes(before));
    sizes.push(residentMb(terminal.pid));
  }
  const [one = 0, ten = 0] = [sizes[0], sizes.at(-1)];
  return {
    name: 'host memory after ten floods',
    measured: `${ten.toFixed(0)} MB (${(ten / one).toFixed(2)}×)`,
    baseline: `after one ${one.toFixed(0)} MB`,
    target: '≤ 1.1× and ≤ 150 MB',
    met: ten <= 1.1 * one && ten <= 150,
  };
}

export async function* measure(box: Sandbox): AsyncIterable<Figure> {
  if ((await execa('tmux', ['-V'], { reject: false })).failed)
    throw new Error('This suite compares omh with tmux: install tmux.');
  const hosts: Host[] = ['bare', 'tmux', 'omh'];
  const samples: Record<Host, Sample[]> = { bare: [], tmux: [], omh: [] };
  for (let round = 0; round < ROUNDS; round++) {
    for (const host of [...hosts.slice(round % 3), ...hosts.slice(0, round % 3)])
      samples[host].push(await withHost(box, host, sample));
  }
  const of = (host: Host, what: keyof Sample): number => median(samples[host].map((each) => each[what]));

  yield ratio('key echo, median', of('omh', 'echo'), 'tmux', of('tmux', 'echo'), 1.25);
  yield ratio('20 MB flood', of('omh', 'flood'), 'bare', of('bare', 'flood'), 1.25);
  yield await withHost(box, 'omh', linesKeptOnce, 300_000);
  const [own, tmux] = [of('omh', 'interrupt'), of('tmux', 'interrupt')];
  yield {
    name: 'Ctrl-C during a flood',
    measured: ms(own),
    baseline: `tmux ${ms(tmux)}`,
    target: 'faster',
    met: own < tmux,
  };
  yield await withHost(box, 'omh', memory);
}
