import { omhCommand } from '../../src/runtime/base/paths.ts';
import type { Sandbox } from '../../tests/support/sandbox.ts';
import { type Figure, startupRatio } from '../measure.ts';

export async function* measure(box: Sandbox): AsyncIterable<Figure> {
  yield startupRatio(box, 'omh --help', omhCommand('--help'), 2.5);
  yield startupRatio(box, 'omh theme list', omhCommand('theme', 'list'), 2.5);
}
