import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openPullRequest, waitForCi } from '../../../src/runtime/system/git/pull-request.ts';
import { project } from './project.ts';

const url = 'https://github.example/acme/app/pull/7';

/** GitHub cannot be reached from a test, so `gh` is a script. It records its calls, and gives each reply in turn. */
function scriptGh(box, replies: string[]) {
  const cases = replies.map((reply, at) => `${at === replies.length - 1 ? '*' : at + 1}) ${reply};;`).join('\n');
  const script = `#!/bin/sh\ncd ${box.root}\necho "$* <$(cat)" >> calls\ncase $(grep -c '' calls) in\n${cases}\nesac\n`;
  writeFileSync(join(box.root, 'calls'), '');
  writeFileSync(join(box.root, 'gh'), script, { mode: 0o755 });
  process.env.PATH = `${box.root}:${box.env.PATH}`;
  return () => readFileSync(join(box.root, 'calls'), 'utf8');
}

test('a pull request pushes the commit and passes its text as text, without secrets', async () => {
  const { box, repository, work } = await project();
  const commit = await work({ 'a.txt': 'lane' });
  const draft = { branch: 'omh/run', commit, target: 'main', title: '$(reboot)', body: 'Used API_KEY=abc123def' };
  await expect(openPullRequest(repository, draft)).rejects.toThrow(/no remote/);
  box.git('init', '--quiet', '--bare', '../remote');
  box.git('remote', 'add', 'origin', '../remote');

  scriptGh(box, ['echo "not logged in" >&2; exit 1']);
  await expect(openPullRequest(repository, draft)).rejects.toThrow(/not logged in/);
  expect(box.git('ls-remote', 'origin')).toBe('');

  const calls = scriptGh(box, [
    'true',
    `echo ${url}`,
    'true',
    `echo "a pull request already exists: ${url}" >&2; exit 1`,
  ]);
  expect([await openPullRequest(repository, draft), await openPullRequest(repository, draft)]).toEqual([url, url]);
  expect(box.git('ls-remote', 'origin')).toBe(`${commit}\trefs/heads/omh/run`);
  expect(calls()).toContain(
    'pr create --head omh/run --title $(reboot) --body-file - --base main <Used API_KEY=[masked]',
  );
});

test('CI passes only when checks ran on that very commit and none failed', async () => {
  const { box, repository, base } = await project();
  const view = (checks, headRefOid = base.commit) =>
    `echo '${JSON.stringify({ headRefOid, statusCheckRollup: checks })}'`;
  const wait = async (replies, options = {}) => {
    scriptGh(box, replies);
    return (await waitForCi(repository, { url, commit: base.commit }, { pollMs: 1, ...options })).kind;
  };
  const [green, running] = [
    { name: 'lint', conclusion: 'SUCCESS' },
    { name: 'test', conclusion: '' },
  ];
  expect(await wait([view([]), 'exit 1', view([running]), view([green])])).toBe('passed');
  expect(await wait([view([green]), view([green, { context: 'build', state: 'ERROR' }])])).toBe('failed');
  expect(await wait([view([{ name: 'test', conclusion: 'SKIPPED' }])])).toBe('no-checks');
  expect(await wait([view([])], { startMs: 0 })).toBe('no-checks');
  expect(await wait([view([green], 'another')], { startMs: 0 })).toBe('moved');
  expect(await wait([view([running])], { timeoutMs: 0 })).toBe('timeout');
});
