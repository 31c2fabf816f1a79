import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mergeCommits } from '../../../src/runtime/system/git/commits.ts';
import { land } from '../../../src/runtime/system/git/land.ts';
import { snapshotCheckout } from '../../../src/runtime/system/git/main-checkout.ts';
import { omhRef } from '../../../src/runtime/system/git/refs.ts';
import { project } from './project.ts';

test('lanes merge without touching the checkout, a chain needs no merge, and a conflict is data', async () => {
  const { box, repository, base, work } = await project();
  const [one, two, rival] = await Promise.all([
    work({ 'a.txt': '1\n' }),
    work({ 'c.txt': '2\n' }),
    work({ 'a.txt': '3\n' }),
  ]);
  const child = await work({ 'b.txt': 'child\n' }, one);
  expect(await mergeCommits(repository, [base.commit, child, one], 'Merge')).toEqual({ kind: 'merged', commit: child });

  const merged = await mergeCommits(repository, [one, two, child], 'Merge');
  expect(box.git('diff', '--name-only', 'HEAD', merged.commit)).toBe('a.txt\nb.txt\nc.txt');
  const conflict = await mergeCommits(repository, [one, two, rival], 'Merge');
  expect(conflict).toMatchObject({ kind: 'conflict', commit: rival, files: ['a.txt'] });
  expect([box.git('rev-parse', 'HEAD'), box.git('status', '--short')]).toEqual([base.commit, '']);
});

test('landing fast-forwards, and leaves unrelated uncommitted work as it was', async () => {
  const { box, repository, base, work, read } = await project();
  const commit = await work({ 'a.txt': 'landed\n', 'new/file': '' });
  box.write({ 'b.txt': 'mine\n', 'new/mine': '' });
  box.git('add', 'b.txt');
  expect(await land(repository, { commit, base })).toEqual({ kind: 'landed', how: 'fast-forward' });
  expect([box.git('rev-parse', 'main'), read('a.txt')]).toEqual([commit, 'landed\n']);
  expect(box.git('status', '--short')).toBe('M  b.txt\n?? new/mine');
  expect(await land(repository, { commit, base })).toEqual({ kind: 'landed', how: 'already' });
});

test('landing refuses by name what it would overwrite, ignored files included, and stashes nothing', async () => {
  const { box, repository, base, work, read } = await project();
  const commit = await work({ 'a.txt': 'lane', 'new.txt': 'lane', 'local.ini': 'lane', 'dir/file': 'lane' });
  box.git('config', 'merge.autoStash', 'true');
  box.write({
    'a.txt': 'mine',
    'b.txt': 'mine',
    'new.txt': 'mine',
    'local.ini': 'mine',
    dir: 'mine',
    '.git/info/exclude': '*.ini',
  });
  await expect(land(repository, { commit, base })).rejects.toThrow('changes to a.txt, dir, local.ini, new.txt.');
  expect([read('a.txt'), read('local.ini'), box.git('stash', 'list')]).toEqual(['mine', 'mine', '']);
  expect(box.git('rev-parse', 'HEAD')).toBe(base.commit);
});

test('a branch that moved is handed back for a new gate, and a conflict with it is refused', async () => {
  const { box, repository, base, work, read } = await project();
  const [commit, rival] = [await work({ 'a.txt': 'lane' }), await work({ 'b.txt': 'lane' })];
  const head = box.commit({ 'b.txt': 'meanwhile' });
  await expect(land(repository, { commit: rival, base })).rejects.toThrow(/main has moved.*b\.txt/);
  const moved = await land(repository, { commit, base });
  expect([moved.kind, moved.head, box.git('rev-parse', 'HEAD')]).toEqual(['moved', head, head]);
  expect((await land(repository, { commit: moved.commit, base })).kind).toBe('landed');
  expect([read('a.txt'), read('b.txt')]).toEqual(['lane', 'meanwhile']);
});

test('a commit that the user dropped during the run does not come back', async () => {
  const { box, repository, work, read } = await project();
  const base = { commit: box.commit({ 'mistake.txt': 'oops' }), branch: 'main' };
  const commit = await work({ 'a.txt': 'lane' }, base.commit);
  box.git('reset', '--quiet', '--hard', 'HEAD^');
  const moved = await land(repository, { commit, base });
  expect(moved.kind).toBe('moved');
  await land(repository, { commit: moved.commit, base });
  expect([read('a.txt'), box.git('log', '--oneline', '--', 'mistake.txt')]).toEqual(['lane', '']);
});

test('a target in another worktree is named by path; one that is nowhere checked out just moves', async () => {
  const { box, repository, base, work, read } = await project();
  const commit = await work({ 'a.txt': 'lane' });
  const other = join(box.root, 'other place');
  box.git('switch', '--quiet', '--create', 'side');
  box.git('worktree', 'add', '--quiet', other, 'main');
  await expect(land(repository, { commit, base })).rejects.toThrow(other);
  box.git('worktree', 'remove', other);
  writeFileSync(join(repository.gitDir, 'MERGE_HEAD'), base.commit);
  await expect(land(repository, { commit, base })).rejects.toThrow(/merge is under way/);
  box.git('merge', '--quit');
  expect(await land(repository, { commit, base })).toEqual({ kind: 'landed', how: 'branch' });
  expect([box.git('rev-parse', 'main'), read('a.txt')]).toEqual([commit, 'a\n']);
});

test('work on a snapshot lands as files, and only while they are as they were', async () => {
  const { box, repository, base, work, read } = await project();
  box.write({ 'a.txt': 'mine\n', 'draft.txt': 'draft\n' });
  box.git('add', 'a.txt');
  const snapshot = await snapshotCheckout(repository, { ref: omhRef('run', 'snapshot') });
  const commit = await work({ 'a.txt': 'mine\nlane\n', 'draft.txt': 'done\n', 'new.txt': '' }, snapshot);

  box.write({ 'b.txt': 'since\n' });
  await expect(land(repository, { commit, base, snapshot })).rejects.toThrow(/since the snapshot.*b\.txt/);
  expect(existsSync(join(box.project, 'new.txt'))).toBe(false);

  box.write({ 'b.txt': 'b\n' });
  const index = readFileSync(join(repository.gitDir, 'index'));
  expect(await land(repository, { commit, base, snapshot })).toEqual({ kind: 'landed', how: 'files' });
  expect([read('a.txt'), read('draft.txt'), read('new.txt')]).toEqual(['mine\nlane\n', 'done\n', '']);
  expect([readFileSync(join(repository.gitDir, 'index')), box.git('rev-parse', 'HEAD')]).toEqual([index, base.commit]);
  expect(await land(repository, { commit, base, snapshot })).toEqual({ kind: 'landed', how: 'already' });
});
