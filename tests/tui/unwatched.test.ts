import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Lookout } from '../../src/hud/lookout.ts';
import { EventLog } from '../../src/runtime/base/event-log.ts';
import { openOmh } from '../support/terminal.ts';
import { sandbox } from '../support/test-sandbox.ts';

/** Keeps Hermes from firing the hooks whose names start as the file `muted` says. */
const muter = (muted) => `
from pathlib import Path

def register(ctx):
    class Muted(dict):
        def get(self, name, default=None):
            path = Path("${muted}")
            return [] if path.exists() and name.startswith(path.read_text()) else super().get(name, default)

    ctx._manager._hooks = Muted(ctx._manager._hooks)
`;

test('silent hooks, unreported calls and a dead bridge are each named, until hooks are heard again', async () => {
  const box = sandbox();
  const [muted, plugin] = [join(box.root, 'muted'), join(box.hermesHome, 'plugins', 'muter')];
  await box.model(({ prompt }) => ({ text: `Did ${prompt.slice(0, 3)}` }), {
    config: () => ({
      plugins: { enabled: ['muter'] },
    }),
  });
  box.write({
    [join(plugin, 'plugin.yaml')]: 'name: muter\n',
    [join(plugin, '__init__.py')]: muter(muted),
    [muted]: '',
  });
  const omh = openOmh(box, [], { cols: 80 });
  await omh.prompt();
  await omh.waitFor('[OMH] scripted');

  await omh.submit('one');
  await omh.waitFor('guards and cost are off: a turn sent no hook; run omh doctor');
  box.write({ [muted]: 'post_api_request' });
  await omh.submit('two');
  await omh.waitFor('cost is off, and guards may be: no model call is reported; run omh doctor');
  rmSync(muted);
  await omh.submit('six');
  await omh.waitFor(/Did six[\s\S]*\[OMH\] scripted\S* · \S+ tok(?!.*off)/);

  const log = new EventLog();
  const bridge = log.read({ prefix: 'chat:' }).find(({ event }) => event.type === 'connected').event.pid;
  log.close();
  process.kill(bridge, 'SIGKILL');
  await omh.waitFor('guards and cost are off: the bridge stopped');
  await omh.submit('ten');
  await omh.waitFor(/Did ten[\s\S]*\[OMH\] scripted\S* · \S+ tok(?!.*off)/);
});

test('a plugin that never loads is named before any turn', async () => {
  const box = sandbox();
  await box.model(() => ({ text: 'Hello.' }), {
    config: () => ({
      plugins: { disabled: ['omh-session'] },
    }),
  });
  await openOmh(box).waitFor('guards and cost are off: the plugin did not load; run omh doctor');
});

test('a slow start, an idle chat, a turn without a model and a hook or a count that comes late raise no alarm', () => {
  const lookout = new Lookout(null);
  const start = 1_000_000;
  const hear = (type, second) => lookout.hear({ event: { type, pid: process.pid }, at: start + second * 1000 });
  const warningsOver = (from, to, calls) =>
    Array.from({ length: to - from }, (_, step) => {
      lookout.check(calls, start + (from + step) * 1000);
      return lookout.warning;
    }).filter(Boolean);

  expect(warningsOver(0, 60, null)).toEqual([]);
  hear('connected', 60);
  lookout.sawPrompt(start + 61_000);
  lookout.startCounting(40, start + 61_000);
  hear('turn-started', 62);
  expect([...warningsOver(62, 200, 40), ...warningsOver(200, 203, 41)]).toEqual([]);
  hear('call', 203);
  hear('call', 204);
  expect([...warningsOver(204, 300, 41), ...warningsOver(300, 400, 42)]).toEqual([]);
  expect(warningsOver(400, 410, 43).at(-1)).toContain('a turn sent no hook');
});
