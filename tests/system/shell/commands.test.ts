import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readHermesCalls } from '../../../src/runtime/guards/call.ts';
import { releasesIn } from '../../../src/runtime/guards/gate/releases.ts';
import { possibleWriter } from '../../../src/runtime/guards/plan-mode.ts';
import { scanShell } from '../../../src/runtime/system/shell/syntax.ts';
import { sandbox } from '../../support/test-sandbox.ts';

const callOf = (name: string, args: Record<string, unknown>, cwd = '/') =>
  readHermesCalls({ name, args, cwd, session: '' })[0];
const planAllows = (name: string, args: Record<string, unknown>) =>
  readHermesCalls({ name, args, cwd: '/', session: '' }).every((call) => possibleWriter(call) === null);

test('plan mode runs shell commands that only read', () => {
  const readers = [
    'ls -la src | head -20',
    'cd src && grep -rn "a > b" . 2>/dev/null | sort | uniq -c',
    'git --no-pager log --oneline -5; git status 2>&1',
    'git branch -a && git show HEAD@{1} && git config user.name',
    "find . -name '*.ts' -not -path './node_modules/*'",
    "sed -n '10,20p' a.ts # > b",
    'wc -l $(git ls-files) < /dev/null',
    'diff <(cat a) <(cat b)',
    "rg 'end$' src/*.ts",
    "ast-grep run -l ts -p 'f($$$A)' .",
    "cat <<'END'\n$(touch a)\nEND",
  ];
  expect(readers.filter((command) => !planAllows('terminal', { command }))).toEqual([]);
});

test('plan mode refuses interpreters, and readers that were made to write', () => {
  const writers = [
    ...['python3 -c "open(1)"', 'node x.js', 'awk 1 a', 'bash -c ls', './ls', 'npm test', 'xargs rm', 'env rm a'],
    ...['echo a > b', 'echo a>>b', '>a', 'cat a &> b', 'cat a >&b', 'cat <> a', 'ls | tee a', '(ls) > a', 'ls; rm a'],
    ...['$(rm a)', '$((a))', `\${b@P}`].map((fallback) => `echo \${a:-${fallback}}`),
    ...['ls\nrm a', 'ls & rm a', 'echo $(rm a)', 'echo "`rm a`"', 'cat <(rm a)', 'cat <<END\n$(rm a)\nEND'],
    ...['echo a#b > c', "echo $'\\'' > a", 'PAGER=rm git log', 'git -c core.pager=rm log', 'git diff --output=a'],
    ...['git branch new', 'git stash', 'git config user.name x', 'git grep -Orm a', 'git checkout .', 'uniq a b'],
    ...['find . -delete', 'find . -exec rm {} +', 'sed -i s/a/b/ a', "sed -n 'w b' a", 'sort -ro a a', 'sort --out=a'],
    ...[
      'sort {-o,a} b',
      'sort $(echo -o) a',
      'rg --pre rm a',
      'ast-grep run -p a -r b -U',
      'ast-grep new',
      'ls() { rm a; }',
    ],
  ];
  expect(writers.filter((command) => planAllows('terminal', { command }))).toEqual([]);
});

test('plan mode refuses a tool that it does not know, also behind tool_call', () => {
  expect(planAllows('mcp_db_query', {})).toBe(false);
  expect(planAllows('tool_call', { name: 'mcp_db_query', arguments: '{}' })).toBe(false);
  expect(planAllows('tool_call', { name: 'read_file', arguments: {} })).toBe(true);
  const read = { name: 'read_file', arguments: {} };
  expect(planAllows('tool_call', { calls: [read, { name: 'todo_list' }] })).toBe(true);
  expect(planAllows('tool_call', { calls: [read, { name: 'mcp_db_query' }] })).toBe(false);
  expect(planAllows('tool_call', { ...read, calls: '{"name": "patch"}' })).toBe(false);
  expect(planAllows('tool_call', { calls: [] })).toBe(false);
  for (const name of ['process', 'process_manage']) {
    expect(planAllows(name, { action: 'poll' })).toBe(true);
    expect(planAllows(name, { action: 'submit', data: 'rm a' })).toBe(false);
  }
  expect(planAllows('delegate_task', { tasks: [{ goal: 'a' }] })).toBe(true);
  expect(planAllows('delegate_task', { tasks: [{ goal: 'a', acp_command: 'other' }] })).toBe(false);
});

test('a commit, push or deploy is found however the shell spells it, and nothing else is', async () => {
  const box = sandbox();
  box.commit({
    'package.json': JSON.stringify({ scripts: { save: 'git commit -am x', test: 'vitest' } }),
    'tools/up': '#!/bin/sh\ngit push\n',
    'tools/up.py': 'import subprocess\nsubprocess.run(["git", "-C", folder, "push"])\n',
  });
  box.git('config', 'alias.ci', 'commit -v');
  box.git('config', 'alias.up', '!git fetch && git push');
  const spellings = {
    commit: [
      ...[
        'git commit -m x',
        '/usr/bin/git -C . -c a.b=c commit',
        'g"i"t com\\mit',
        'A=1 env -u B timeout 5 git commit',
      ],
      ...['bash -lc "git commit"', 'eval git commit', 'echo "git commit" | sh', 'sh <<END\ngit commit\nEND', 'git ci'],
      ...[
        'echo $(git commit)',
        'if true; then git commit; fi',
        'npm run save',
        'git commit -m --help',
        'git -c alias.x=commit x',
      ],
      "git commit -m \"$(cat <<'END'\nDon't (yet) git push\nEND\n)\"",
      'python3 -c "import os; os.system(\'git commit\')"',
    ],
    push: [
      'git push -f',
      'git up',
      'tools/up',
      'cd tools && sh up',
      'python3 tools/up.py',
      'ls | xargs -I {} git push',
    ],
    deploy: [
      ...['npm publish', 'npm run deploy:prod', 'npx vercel --prod', 'kubectl -n a apply -f b', 'make -j2 deploy'],
      ...[
        'terraform apply',
        'docker push a',
        './deploy.sh',
        'bash ci/release.sh',
        'fly deploy',
        'python -m twine upload a',
      ],
    ],
    '': [
      ...[
        'git status',
        'git stash push',
        'git checkout .',
        'git reset --hard',
        'git log --grep commit',
        'git push --dry-run',
      ],
      ...[
        'echo git commit',
        'grep -r "git push" .',
        'cat deploy.sh',
        'npm test',
        'kubectl get deploy',
        'terraform plan',
      ],
      'cat > notes <<END\ngit push\nEND',
    ],
  };
  const wrong = [];
  for (const [kind, commands] of Object.entries(spellings)) {
    for (const command of commands) {
      const found = await releasesIn(callOf('terminal', { command }, box.project), () => true);
      if (found.map((release) => release.kind).join() !== kind) wrong.push(command);
    }
  }
  expect(wrong).toEqual([]);

  const first = async (command: string) =>
    (await releasesIn(callOf('terminal', { command }, box.project), () => true))[0];
  expect(await first('(cd /) && git commit')).toMatchObject({ cwd: box.project, editor: null });
  expect(await first('cd tools; git add -A && git commit')).toMatchObject({
    cwd: `${box.project}/tools`,
    editor: null,
  });
  expect(await first('echo a >> b && git commit -a')).toMatchObject({ editor: 'echo a' });
});

test('any text is scanned to its end, or refused for its depth', () => {
  const piece = fc.constantFrom(..."$( ) ( ` \" ' \\ << <<< END > >& | && ; # $' a".split(' '), ' ', '\n');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => Array.isArray(scanShell(pieces.join('')))),
    { seed: 7, numRuns: 2000 },
  );
  expect(() => scanShell('$('.repeat(100_000))).toThrow('nested deeper than 32');
});

test('text that does not parse is no reader, and hides no push', async () => {
  const broken = ['ls "a', 'ls )', 'cat $(ls', 'ls; fi', 'if ls', 'ls |'];
  expect(broken.filter((command) => planAllows('terminal', { command }))).toEqual([]);
  for (const command of ['ls ); git push', 'fi\ngit push', 'git push\nls "a'])
    expect(await releasesIn(callOf('terminal', { command }), () => true), command).toMatchObject([{ kind: 'push' }]);
});
