import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/runtime/base/paths.ts';
import { inspectHermes } from '../../src/runtime/hermes/installation.ts';
import { TEST_HERMES } from '../support/pinned-hermes.ts';
import { sandbox } from '../support/test-sandbox.ts';

/** Half of the 92 that omh 0.1.0 used. */
const MAX_NAMES = 46;
/** These serve to mend what later releases have mended, and went with it. */
const OF_OLD_RELEASES = ['tool_delay', 'start_reading_output'];

async function examine(box, plugin, task) {
  const { runtime, root } = await inspectHermes(TEST_HERMES);
  const [python, ...flags] = runtime ?? [''];
  const args = [...flags, packagePath('tests', 'fixtures', 'hermes', 'names.py'), plugin, task, root ?? ''];
  const { stdout } = await execa(python, args, { cwd: box.project, env: box.env, extendEnv: false });
  return JSON.parse(stdout.split('\n').at(-1) ?? '');
}

test("the plugin's private names are few, all in one table, and all in this Hermes", async () => {
  const box = sandbox();
  await box.model(() => ({ text: '' }));
  const { count, faults, unused } = await examine(box, packagePath('plugin'), 'read');
  expect({ faults, unused }).toEqual({ faults: [], unused: [] });
  expect(count).toBeLessThanOrEqual(MAX_NAMES);
  const missing = await examine(box, packagePath('plugin'), 'resolve');
  const isPinned = TEST_HERMES.startsWith(packagePath('.cache'));
  expect(missing.filter((name) => isPinned || !OF_OLD_RELEASES.includes(name))).toEqual([]);
});

test('the check finds each way around the table, and a name that is gone', async () => {
  const box = sandbox();
  await box.model(() => ({ text: '' }));
  const ways = [
    'import model_tools',
    'from tools.approval import approve_session',
    'from cli import _cprint',
    'ctx._manager',
    'getattr(gateway, "_running")',
    'setattr(config, "load_config", None)',
    'sys.modules.get("cli")',
    'importlib.import_module("cli")',
  ];
  box.write({
    'sly.py': ways.join('\n'),
    'private_names.py': 'class Entry:\n  feature, spellings = "", ["_no_such_name"]\ngone = Entry()\ndel Entry',
  });
  expect((await examine(box, box.project, 'read')).faults).toHaveLength(ways.length);
  expect(await examine(box, box.project, 'resolve')).toEqual(['gone']);
});
