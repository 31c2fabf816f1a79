import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/cli/commands/table.ts';
import { EventLog } from '../../src/runtime/base/event-log.ts';
import { chatFeatures } from '../../src/runtime/chat/features.ts';
import { manifestOf } from '../../src/runtime/hermes/bridge/feature.ts';
import { sandbox } from '../support/test-sandbox.ts';

/** `/omh`, in a chat whose Hermes has kept these names for itself. */
function chatWith(taken: string[]) {
  const { project: cwd } = sandbox();
  const feature = chatFeatures().find(({ commands }) => commands?.[0]?.name === 'omh');
  const hermes = async (action) => (action === 'taken_commands' ? taken : false);
  const chat = { log: new EventLog(), channel: 'c', conversation: 'desktop-1', surface: 'desktop', cwd, hermes };
  return { omh: (text) => feature.commands[0].run(text, chat), banner: () => feature.banner(chat) };
}

test('a command is shown as /omh NAME only where Hermes has taken its name', async () => {
  const { omh, banner } = chatWith(['plan']);
  expect(await omh('plan')).toContain('/omh plan accept starts the work');
  expect(await omh('plan off')).toBe('Plan mode is off.');
  expect(await omh('dag-ulw')).toContain('goal: /dag-ulw ');
  expect(await banner()).toEqual([{ label: 'Commands', text: '/omh plan (Hermes keeps /plan)' }]);
  expect(await omh('')).toMatch(/Usage: omh.*also takes: .*review.*plan/s);
});

test('only answer is both a slash and a shell command, and /omh tells the two apart', async () => {
  const shell = COMMANDS.map(({ usage }) => usage.split(' ')[0]);
  const slash = manifestOf(chatFeatures()).commands.map(({ name }) => name);
  expect(slash.filter((name) => shell.includes(name))).toEqual(['answer']);

  const { omh } = chatWith([]);
  expect(await omh('answer a red one')).toContain('is waiting on a question');
  expect(await omh('answer 3f9a limiter yes')).toContain('3f9a');
  expect(await omh('answer --help')).toContain('Usage: omh answer');
});
