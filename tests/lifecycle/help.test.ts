import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test, vi } from 'vitest';
import { type CommandSpec, wordsOf } from '../../src/cli/command.ts';
import { COMMANDS } from '../../src/cli/commands/table.ts';
import { complete } from '../../src/cli/complete.ts';
import { runProgram } from '../../src/cli/program.ts';
import { packagePath } from '../../src/runtime/base/paths.ts';
import { splitWords } from '../../src/runtime/chat/omh-command.ts';
import { openTerminal } from '../support/terminal.ts';
import { sandbox } from '../support/test-sandbox.ts';

const PUBLIC = COMMANDS.filter(({ internal }) => !internal);

test('every command’s help shows an example, which the parser takes as that command', async () => {
  let reached: string[] = [];
  const noting = (spec: CommandSpec) => async () => ({
    run() {
      reached = wordsOf(spec);
    },
  });
  const idle = COMMANDS.map((spec) => ({ ...spec, load: spec.load && noting(spec) }));
  for (const spec of PUBLIC) {
    const words = wordsOf(spec);
    const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
    await runProgram([...words, '--help'], idle);
    const help = write.mock.calls.map(([text]) => text).join('');
    write.mockRestore();
    const example = /^Example:\n {2}omh (.+)/m.exec(help)?.[1];
    expect(example, `omh ${spec.usage} needs an example`).toBeDefined();

    reached = [];
    expect(await runProgram(splitWords(example ?? ''), idle), example).toBe(0);
    expect(reached.slice(0, words.length), example).toEqual(words);
  }
});

test('every command and flag completes, and nothing internal does', () => {
  const offered = (...words: string[]) => complete(COMMANDS, words).map(([word]) => word);
  for (const spec of COMMANDS) {
    const words = wordsOf(spec);
    expect(offered(...words.slice(0, -1), '').includes(words.at(-1) ?? ''), spec.usage).toBe(!spec.internal);
    const flags = Object.keys(spec.internal ? {} : (spec.flags ?? {})).map((flag) => /--\S+/.exec(flag)?.[0]);
    expect(offered(...words, '-')).toEqual(expect.arrayContaining(flags));
  }
  expect(offered('theme', 'use', '--d')).toEqual(['--dry-run']);
  expect([offered('run', '--goal', '-'), offered('--', ''), offered('theme', 'set', 'x', '')]).toEqual([[], [], []]);
});

test('in bash, Tab completes commands, flags and values, and otherwise files', async () => {
  const box = sandbox();
  const bin = join(box.root, 'bin');
  mkdirSync(bin);
  symlinkSync(packagePath('dist', 'omh.js'), join(bin, 'omh'));
  box.write({ 'plan-of-mine.yaml': '', [join(box.root, 'rc')]: 'PS1="ready> "; eval "$(omh completions bash)"' });
  const { stdout: bash } = await execa('sh', ['-c', 'command -v bash']);
  const shell = openTerminal(box, [bash, '--rcfile', join(box.root, 'rc')], {
    env: { PATH: `${bin}:${box.env.PATH}` },
  });
  await shell.waitFor('ready>');
  for (const [keys, line] of [
    ['omh model-c\tex\t--ow\t', 'omh model-chains explain --owner'],
    ['omh completions z\t', 'omh completions zsh'],
    ['omh run plan\t', 'omh run plan-of-mine.yaml'],
  ]) {
    shell.press(`\x15${keys}`);
    await shell.waitFor(`ready> ${line}`);
  }
});

test('the overview fits 80 columns, with every command under a heading', async () => {
  const box = sandbox();
  const { stdout } = await box.omh(['help'], { env: { OMH_CALLING_CHAT: 'chat', OMH_CHAT_COLUMNS: '80' } });
  expect(stdout).toMatch(/^Getting started:\n {2}demo/m);
  expect(stdout).not.toMatch(/^Commands:|^.{81}/m);
  expect((await box.omh(['help', 'memory', 'add'])).stdout).toMatch(/^Usage: omh memory add/);
});

test.each([
  ['stauts', 'There is no command "stauts". Did you mean "status"?', 'omh --help'],
  ['"fix the bug"', 'There is no command "fix the bug".', 'omh run --goal'],
  ['memory aprove 1', 'There is no command "memory aprove". Did you mean "approve"?', 'omh memory --help'],
  ['coding rn', 'There is no command "coding rn". Did you mean "run"?', 'omh coding --help'],
  ['retry 3f9a', "Missing required argument 'node'.", 'omh retry [options] <run> <node>'],
  ['run --gaol x', "Unknown option '--gaol'. Did you mean --goal?", 'omh run --help'],
])('omh %s is bad input, with its cause and fix', async (line, message, fix) => {
  const expected = { exitCode: 2, message, fix: expect.stringContaining(fix) };
  await expect(runProgram(splitWords(line))).rejects.toMatchObject(expected);
});
