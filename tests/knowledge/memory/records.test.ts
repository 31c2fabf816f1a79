import { cpSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { packagePath } from '../../../src/runtime/base/paths.ts';
import { DAY_MS } from '../../../src/runtime/base/time.ts';
import { approve, cardOf, refuse } from '../../../src/runtime/chat/inbox/decide.ts';
import { briefOf } from '../../../src/runtime/knowledge/memory/brief.ts';
import { importOriginalMemory } from '../../../src/runtime/knowledge/memory/capture/original.ts';
import { MAX_TOKENS, packForTurn, recallForPrompt } from '../../../src/runtime/knowledge/memory/pack.ts';
import { memoryDir } from '../../../src/runtime/knowledge/memory/places.ts';
import {
  confirmRecord,
  correctRecord,
  pinRecord,
  retractRecord,
} from '../../../src/runtime/knowledge/memory/records/changes.ts';
import { readRecordFile, writeRecordFile } from '../../../src/runtime/knowledge/memory/records/record-file.ts';
import { readTerms, writeTerms } from '../../../src/runtime/knowledge/memory/terms.ts';
import { memoryBox } from './memory-box.ts';

const fixture = (...parts: string[]) => packagePath('tests', 'fixtures', 'memory', ...parts);
const CLEAN = readFileSync(fixture('format-1', 'records', 'm4kq7c2x.md'), 'utf8');

test('an unconfirmed record sinks through three tiers, shows its age, and is fresh again when confirmed', () => {
  const { clock, remember, pack, store } = memoryBox();
  const id = remember('Use pnpm here');
  const later = (days: number) => {
    clock.now += days * DAY_MS;
    return briefOf(store(), clock.now);
  };
  expect(later(80).dueSoon).toMatchObject([{ id, tier: 'active', caution: null }]);
  expect(later(20).overdue).toMatchObject([{ id, tier: 'reference' }]);
  expect(pack('which package manager').text).toContain('Use pnpm here (overdue: last confirmed 100 days ago)');
  expect(pack('draw a diagram').text).toBeNull();
  expect(later(180).archived).toMatchObject([{ id }]);
  expect(pack('pnpm').text).toBeNull();
  confirmRecord(store(), id, { now: clock.now, reason: null });
  expect(pack('draw a diagram').records).toMatchObject([{ id, tier: 'active', ageDays: 0 }]);
});

test('a fact tied to a file is stale once that file changes', () => {
  const { box, clock, remember, pack, store } = memoryBox();
  box.commit({ 'src/limits.ts': 'export const MAX = 5;\n' });
  const id = remember('The retry limit is in one constant', { file: 'src/limits.ts' });
  expect(pack('retry').records).toMatchObject([{ stale: false }]);
  box.write({ 'src/limits.ts': 'export const MAX = 6;\n' });
  expect(pack('retry').text).toContain('stale: src/limits.ts has changed since');
  confirmRecord(store(), id, { now: clock.now, reason: null });
  expect(pack('retry').records).toMatchObject([{ stale: false }]);
  expect(() => remember('Outside', { file: '../home/.gitconfig' })).toThrow('not a file of this project');
});

test("a project's records reach its worktrees and no other project; the user's reach all, unless outranked", () => {
  const { box, remember, recall } = memoryBox();
  box.commit({ 'src/a.txt': 'a' });
  const [worktree, other] = [join(box.root, 'worktree'), join(box.root, 'other')];
  box.git('worktree', 'add', '--quiet', worktree);
  mkdirSync(other);
  remember('Use npm', { everywhere: true });
  remember('Use pnpm here');
  expect(recall('package manager', join(worktree, 'src'))).toEqual(['Use pnpm here']);
  expect(recallForPrompt('add a dependency', worktree)).toContain('Use pnpm here');
  expect(recall('package manager', other)).toEqual(['Use npm']);
  expect(box.git('status', '--porcelain', '--ignored')).toBe('');
});

test('review shows both sides of a contradiction; a no keeps the old, a yes only the new, or both if told', () => {
  const { cwd, queue, decider, remember, propose, recall } = memoryBox();
  const old = remember('Use npm here');
  const yarn = propose('use yarn here').id;
  expect(cardOf(queue, queue.find(yarn), cwd).conflicts).toEqual([{ id: old, text: 'Use npm here' }]);
  refuse(queue, yarn, decider);
  expect(recall('package manager')).toEqual(['Use npm here']);
  remember('use pnpm here');
  expect(recall('npm')).toEqual(['use pnpm here']);
  approve(queue, propose('use bun here').id, { ...decider, keepBoth: true });
  expect(recall('package manager').sort()).toEqual(['use bun here', 'use pnpm here']);
  remember('Use npm here');
  expect(recall('package manager')).toEqual(['Use npm here']);
});

test('a pack keeps to its limits, and a session is told each thing once, and of what no longer holds', () => {
  const { cwd, clock, queue, remember, pack, store } = memoryBox();
  const pinned = remember('Answer in English');
  pinRecord(store(), pinned, true, { now: clock.now, reason: null });
  for (const name of 'abcdefgh') remember(`배포 절차 ${name}: ${'단계를 차례로 밟는다. '.repeat(15)}`);
  const database = remember('Orders are kept in PostgreSQL');
  for (const name of 'abcdef') remember(`Sticker ${name}x is round`);
  expect(pack('배포').records[0]?.id).toBe(pinned);
  expect(pack('배포').records.length).toBeLessThan(6);
  expect(pack('배포').tokens).toBeLessThanOrEqual(MAX_TOKENS);

  writeTerms(cwd, [{ name: 'vault', aliases: ['postgres'], meaning: 'the main database' }]);
  const turn = (message: string) => packForTurn(queue.log, 's1', message, cwd, clock.now).text;
  expect(turn('hello')).not.toContain('PostgreSQL');
  expect(turn('open the vault')).toMatch(/Orders are kept in PostgreSQL\n- vault \(postgres\): the main database$/);
  expect(turn('open the vault')).toBeNull();
  correctRecord(store(), database, 'Orders are kept in PostgreSQL 17', { now: clock.now, reason: null });
  expect(turn('thanks')).toContain('PostgreSQL 17');
  retractRecord(store(), database, { now: clock.now, reason: null });
  expect(turn('postgres')).toMatch(new RegExp(`:\n- No longer true: ${database}$`));
  expect(turn('postgres')).toBeNull();
});

test('files of format 1 open', () => {
  const { cwd, store } = memoryBox();
  cpSync(fixture('format-1'), memoryDir(cwd), { recursive: true });
  expect(store().find('m4kq7c2x')).toMatchObject({
    text: 'Use pnpm here, 항상',
    type: 'decision',
    status: 'current',
    source: 'the agent (20260105_101500_ab12cd)',
    confirmedAt: Date.UTC(2026, 0, 5, 10, 20),
    reviewAt: Date.UTC(2026, 3, 5),
    file: 'package.json',
    replaces: ['m9xw3h5d'],
    history: ['2026-01-05 approved: the "lockfile" says so'],
  });
  expect(readTerms(cwd)).toEqual([{ name: 'ledger', aliases: ['원장', 'book'], meaning: 'all payments: append only' }]);
  expect(memoryDir('/home/me/shop')).toMatch(/projects\/shop-5485c6f1$/);
});

const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le');

test.each<[string, string | Buffer]>([
  ['a BOM and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['old Mac line ends', CLEAN.replaceAll('\n', '\r')],
  ['UTF-16', utf16(CLEAN)],
  ['big-endian UTF-16', utf16(CLEAN).swap16()],
  ['decomposed Hangul', CLEAN.normalize('NFD')],
  ['blank lines and trailing spaces', `\n  \n${CLEAN.replaceAll('\n', '  \n\n')}`],
  ['no last newline', CLEAN.trimEnd()],
  ['wrapped text', CLEAN.replace('pnpm here', 'pnpm\n  here')],
  [
    'comments, no quotes and capitals',
    CLEAN.replace('"decision"', 'Decision # agreed').replace('"2026-04-05"', '2026/4/5'),
  ],
  ['no-break spaces and tabs', CLEAN.replace('type: ', 'type:\u00a0').replaceAll('  - ', '\t- ')],
  ['a list on one line', CLEAN.replace('replaces:\n  - "m9xw3h5d"', 'replaces: [m9xw3h5d]')],
])('a record saved with %s reads like a clean one, and can be changed', (_name, content) => {
  const { box } = memoryBox();
  const path = join(box.root, 'record.md');
  writeFileSync(path, CLEAN);
  const clean = readRecordFile(path, 'project');
  writeFileSync(path, content);
  expect(readRecordFile(path, 'project')).toEqual(clean);
  writeRecordFile(path, { status: 'retracted' });
  expect(readRecordFile(path, 'project')).toEqual({ ...clean, status: 'retracted' });
  expect(readFileSync(path, 'utf8').includes('# agreed')).toBe(content.includes('# agreed'));
});

test.each<[string, string | Buffer, string]>([
  ['is empty', '', 'header'],
  ['is cut short', CLEAN.slice(0, 80), 'header'],
  ['has no text', CLEAN.replace('Use pnpm here, 항상', ''), 'no text'],
  ['is binary', Buffer.from([0xc3, 0x28, 0xff, 0x01]), 'not UTF-8'],
  ['has a misspelt key', CLEAN.replace('status', 'staus'), 'bad.md:3:1: staus: unknown key. Did you mean "status"?'],
  ['has an ambiguous date', CLEAN.replace('2026-04-05', '04/05/2026'), 'review: is not a date'],
  ['has a key twice', CLEAN.replace('type:', 'status: retired\ntype:'), 'appears twice'],
  ['is from a later omh', CLEAN.replace('format: 1', 'format: 2'), 'newer omh'],
  ['has a merge conflict', `${CLEAN}<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n`, 'merge conflict'],
])('a record that %s is named and skipped', (_name, content, cause) => {
  const { remember, recall, store } = memoryBox();
  remember('Use yarn here');
  writeFileSync(store().pathOf('project', 'bad'), content);
  expect(recall('package manager')).toEqual(['Use yarn here']);
  expect(store().damaged).toEqual([expect.stringContaining('bad.md')]);
  expect(store().damaged[0]).toContain(cause);
});

test('whatever is written into a header is read back, from a private file', () => {
  const { box } = memoryBox();
  const path = join(box.root, 'record.md');
  const line = fc.oneof(fc.string({ unit: 'grapheme' }), fc.string(), fc.constantFrom('---', 'null', 'a: "b" \\n # c'));
  fc.assert(
    fc.property(line, line, (source, entry) => {
      writeRecordFile(path, { confirmed: '2026-01-05', source, history: [entry] }, '--- text');
      expect(readRecordFile(path, 'user')).toMatchObject({ source, history: [entry], text: '--- text' });
    }),
    { seed: 1, numRuns: 60 },
  );
  expect(statSync(path).mode & 0o077).toBe(0);
});

test('a folder too large to look through each time still shows an edit made in place', async () => {
  const { remember, recall, store } = memoryBox();
  const id = remember('Use npm here');
  const { path } = store().find(id);
  for (let i = 0; i < 600; i++)
    writeFileSync(path.replace('.md', `${i}.md`), `---\nformat: 1\nconfirmed: 2026-01-05\n---\nFiller ${i}`);
  expect(recall('package manager')).toEqual(['Use npm here']);
  writeFileSync(path, readFileSync(path, 'utf8').replace('npm', 'pnpm'));
  await expect.poll(() => recall('package manager')).toEqual(['Use pnpm here']);
});

test("the original's memory is imported once: what a person approved as records, the rest for review", () => {
  const { box, cwd, queue, store, pending } = memoryBox();
  const original = (name: string, fields: object) => ({
    [join(box.omhHome, 'memory', 'records', `${name}.json`)]: JSON.stringify({
      record_id: name,
      summary: `Fact ${name}`,
      ...fields,
    }),
  });
  const manual = { schema_version: 'project_memory_record/v2', admission: { state: 'approved_manual' } };
  box.write({
    ...original('mem_a', { ...manual, record_type: 'lesson', approved_at: '2026-01-05T10:00:00Z' }),
    ...original('mem_b', { review_status: 'approved', approved_by: 'operator' }),
    ...original('mem_c', { admission: { state: 'approved_auto_safe' } }),
    ...original('mem_d', { admission: { state: 'rejected' } }),
    ...original('mem_e', { ...manual, ttl: { expires_at: '2020-01-01T00:00:00Z' } }),
    ...original('mem_f', { ...manual, summary: 7 }),
  });
  expect(importOriginalMemory(queue, cwd)).toMatchObject({
    records: ['mem_a', 'mem_b'],
    damaged: [expect.stringContaining('mem_f.json')],
  });
  expect(store().find('mem_a')).toMatchObject({ scope: 'user', type: 'lesson', confirmedAt: Date.UTC(2026, 0, 5, 10) });
  expect(pending()).toEqual(['Fact mem_c']);
  expect(importOriginalMemory(queue, cwd)).toMatchObject({ records: [], pending: [] });
});
