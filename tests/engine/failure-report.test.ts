import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox } from '../support/test-sandbox.ts';

test('a lane that fails its gate leads the reader to the log and to its work', async () => {
  const box = sandbox();
  const lane = { id: 'refund', run: 'echo 1 > refund.txt', writes: ['refund.txt'], gate: 'echo wrong sign; exit 1' };
  box.commit({ 'plan.json': JSON.stringify({ goal: 'Add refunds', nodes: [lane] }) });

  const { stdout } = await box.omh(['run', 'plan.json', '--yes']);
  expect(readFileSync(/^ {2}log +(.+)/m.exec(stdout)?.[1] ?? '', 'utf8')).toContain('wrong sign');

  const { stderr } = await box.omh(['show', '--diff']);
  const words = /no merged work.*`omh (.+)`/.exec(stderr)?.[1]?.split(' ') ?? [];
  expect((await box.omh(words)).stdout).toContain('+++ b/refund.txt');
});
