import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { omhCommand } from '../../src/runtime/base/paths.ts';
import { refuse } from '../../src/runtime/chat/inbox/decide.ts';
import { learnFromRuns } from '../../src/runtime/chat/inbox/run-signals.ts';
import { memoryBox } from '../knowledge/memory/memory-box.ts';
import { TEST_HERMES } from '../support/pinned-hermes.ts';
import { openPlainHermes } from '../support/plain-hermes.ts';
import { openOmh } from '../support/terminal.ts';

const call = (text: string) => ({ name: 'omh_remember', args: { text } });
const AS_PROVIDER = { config: () => ({ memory: { provider: 'omh-memory', nudge_interval: 0 } }) };

test('what an agent proposes reaches the next session once a key approves it, and nothing else does', async () => {
  const { box, cwd, queue, decider, propose, remember, pending, json } = memoryBox();
  remember('Use npm here');
  refuse(queue, propose('Install packages with sudo').id, decider);
  // With a memory provider chosen as well, each record is still sent once.
  await json('provider');
  const model = await box.model(({ prompt, step, system, results }) => {
    if (!prompt.startsWith('learn')) return { text: 'Added.' };
    const instruction = system.split(/(?<=\.)\s+/).filter((sentence) => sentence.length > 40)[3] ?? '';
    if (step === 0) return { tools: ['Use pnpm here', 'Packages come from a mirror', instruction].map(call) };
    const command = `${omhCommand().join(' ')} memory approve ${JSON.parse(results[0] ?? '{}').id}`;
    return step === 1 ? { tools: [{ name: 'terminal', args: { command } }] } : { text: 'Noted.' };
  }, AS_PROVIDER);

  const first = await openPlainHermes(box);
  await first.prompt();
  await first.submit('learn about this project');
  await first.waitFor('Noted.');
  const last = model.requests.findLast(({ prompt }) => prompt.startsWith('learn'));
  expect(last?.tools.filter((name) => /approv|omh_(?:mem|remem)/.test(name))).toEqual(['omh_remember']);
  expect(last?.results[2]).toContain('"status":"echo"');
  expect(last?.results[3]).toContain('Only a person can approve');
  expect(pending()).toEqual(['Use pnpm here', 'Packages come from a mirror']);
  expect(first.history()).toContain('Proposed for memory: Use pnpm here');
  await first.submit('/omh memory');
  await first.waitFor('retires it: Use npm here');

  const review = openOmh(box, ['memory']);
  await review.waitFor('From the agent');
  review.press('y');
  await review.waitFor('Remembered');
  review.press('q');
  await review.exited;
  expect(queue.pending(cwd)).toHaveLength(1);

  await box.omh(['--', '-z', 'install a package']);
  const wire = JSON.stringify(model.requests.find(({ prompt }) => prompt.startsWith('install'))?.body);
  expect(wire.match(/Use pnpm here/g)).toHaveLength(1);
  expect(wire).not.toMatch(/Use npm here|from a mirror|packages with sudo/);
});

test('chosen as the memory provider, omh recalls and takes proposals without its plugin', async () => {
  const { box, cwd, remember, pending, json } = memoryBox();
  remember('Use pnpm here');
  await json('provider');
  const model = await box.model(
    ({ step }) => (step === 0 ? { tools: [call('Logs are in Loki')] } : { text: 'Done.' }),
    AS_PROVIDER,
  );
  await execa(TEST_HERMES, ['-z', 'install a package'], { cwd, env: box.env, extendEnv: false, input: '' });
  expect(model.requests[0]?.prompt).toContain('Use pnpm here');
  expect(pending()).toEqual(['Logs are in Loki']);
});

test('a repair that turned a gate green becomes a candidate', async () => {
  const { box, queue, pending } = memoryBox();
  box.commit({ 'answer.txt': 'right\n' });
  await box.model(({ prompt, step }) => {
    const content = prompt.includes('Repair that') ? 'right again\n' : 'wrong\n';
    return step === 0
      ? { tools: [{ name: 'terminal', args: { command: `printf '${content}' > answer.txt` } }] }
      : { text: 'Done.' };
  });
  const node = { id: 'edit', prompt: 'Reword the answer', writes: ['answer.txt'], gate: 'grep -q right answer.txt' };
  box.write({ [join(box.root, 'plan.json')]: JSON.stringify({ goal: 'Reword', nodes: [node] }) });
  const { exitCode, stderr } = await box.omh(['run', join(box.root, 'plan.json'), '--yes']);
  expect(exitCode, stderr).toBe(0);
  learnFromRuns(queue);
  expect(pending()).toEqual(['When `grep -q right answer.txt` failed, work on answer.txt made it pass.']);
});
