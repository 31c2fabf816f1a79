import { accuracyOf, outcomesOf } from '../../scripts/complexity/evaluate.ts';
import { heldOutRequests } from '../../scripts/complexity/sources.ts';
import { omhCommand } from '../../src/runtime/base/paths.ts';
import { scoreRequest } from '../../src/runtime/models/complexity/score.ts';
import type { Sandbox } from '../../tests/support/sandbox.ts';
import { type Figure, median, ms, quantile, ratio, startupRatio } from '../measure.ts';

const MEGABYTE = 2 ** 20;

function timeScoring(text: string): number {
  const started = performance.now();
  scoreRequest(text);
  return performance.now() - started;
}

const steadyTime = (text: string, rounds: number): number =>
  median(Array.from({ length: rounds }, () => timeScoring(text)));

export async function* measure(box: Sandbox): AsyncIterable<Figure> {
  const requests = heldOutRequests();
  const { right, deep, deepScoredLight } = accuracyOf(outcomesOf(requests));
  yield {
    name: 'complexity: tier right, held out',
    measured: `${right} of ${requests.length}`,
    target: '≥ 80%',
    met: right >= 0.8 * requests.length,
  };
  yield {
    name: 'complexity: deep scored light, held out',
    measured: `${deepScoredLight} of ${deep}`,
    target: '≤ 3%',
    met: deepScoredLight <= 0.03 * deep,
  };

  const times = requests.map(({ text }) => steadyTime(text, 9));
  const slow = quantile(times, 0.99);
  yield {
    name: 'complexity: score a request',
    measured: `${ms(median(times))}, p99 ${ms(slow)}`,
    target: '< 1 ms',
    met: slow < 1,
  };

  const pastes = {
    prose: requests.map(({ text }) => `${text}\n`).join(''),
    log: '2024-03-01 12:00:00 ERROR request failed\n    at handle (src/server.ts:10:3)\n',
    'one word': 'a',
  };
  for (const [name, piece] of Object.entries(pastes)) {
    const paste = piece.repeat(Math.ceil(MEGABYTE / piece.length)).slice(0, MEGABYTE);
    const tenth = paste.slice(0, MEGABYTE / 10);
    // Linear growth is 10×; the rest allows for the garbage collector.
    yield ratio(`complexity: score 1 MB of ${name}`, steadyTime(paste, 15), '0.1 MB', steadyTime(tenth, 15), 15);
  }

  const command = omhCommand('coding', 'complexity', 'add pagination to the orders endpoint', '--json');
  yield startupRatio(box, 'omh coding complexity', command, 2.5);
}
