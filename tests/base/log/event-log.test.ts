import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Database from 'libsql';
import { expect, test } from 'vitest';
import { asWritten, EventLog } from '../../../src/runtime/base/event-log.ts';
import { packagePath } from '../../../src/runtime/base/paths.ts';
import { sandbox } from '../../support/test-sandbox.ts';

test('a follower is woken by another writer, and gets each event once, in order', async () => {
  const path = join(sandbox().root, 'state', 'events.db');
  const [reader, writer] = [new EventLog(path), new EventLog(path)];
  const heard: number[] = [];
  writer.append('run:a', { type: 'n', n: 0 });
  const stop = reader.follow<{ n: number }>({ prefix: 'run:' }, (events) =>
    heard.push(...events.map(({ event }) => event.n)),
  );
  writer.append('other', { type: 'n', n: -1 });
  writer.append('run:b', { type: 'n', n: 1 }, { type: 'n', n: 2 });
  expect(() =>
    writer.transaction(() => {
      writer.append('run:a', { type: 'n', n: -2 });
      throw new Error('undone');
    }),
  ).toThrow('undone');
  writer.append('run:a', { type: 'n', n: 3 });
  await expect.poll(() => heard).toEqual([0, 1, 2, 3]);
  stop();
  expect(statSync(dirname(path)).mode & 0o777).toBe(0o700);
});

test('a stored log opens whole; a newer or damaged one is named and left alone', () => {
  const box = sandbox();
  const path = join(box.root, 'events.db');
  const stored = new Database(path);
  stored.exec(readFileSync(packagePath('tests/fixtures/log/v1.sql'), 'utf8'));
  expect(new EventLog(path).read('todo:session')).toEqual([
    { seq: 7, stream: 'todo:session', at: 1_790_000_000_000, event: { type: 'todo', todo: null } },
  ]);

  stored.exec('PRAGMA user_version = 2');
  expect(() => new EventLog(path)).toThrow('newer omh');
  const damaged = join(box.root, 'damaged.db');
  box.write({ [damaged]: 'not a database '.repeat(100) });
  expect(() => new EventLog(damaged)).toThrow(`${damaged} cannot be opened`);
  expect(readFileSync(damaged, 'utf8')).toBe('not a database '.repeat(100));
});

test('secrets are masked as prose enters the log, and what must run or be seen whole is kept as written', () => {
  const log = new EventLog(join(sandbox().root, 'events.db'));
  const line = 'curl -H "Authorization: Bearer ghp_0123456789abcdefghijklmnopqrstuvwxyzAB"';
  log.append('s', { type: 'a', verdict: { reason: line, flags: [line] }, added: [{ params: { text: line } }] });
  log.append('s', asWritten({ type: 'b', text: line }));

  const [first, second] = log.read('s').map(({ event }) => event);
  expect(JSON.stringify(first.verdict)).toMatch(/Bearer(?!.*ghp_)/);
  expect([first.added[0].params.text, second.text]).toEqual([line, line]);
  log.close();
});
