// Gives each reader input past its limits and prints what came of it. Run as a program, so that its memory can be capped.
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { OmhError } from '../../../src/runtime/base/errors.ts';
import { type UserFile, userFiles } from './user-files.ts';

const lines = (count: number, line: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => line(index)).join('\n');

const YAML = {
  'block nesting': lines(100, (index) => `${' '.repeat(index)}a:`),
  'alias bomb': `a0: &a0 lol\n${lines(12, (index) => `a${index + 1}: &a${index + 1} [${`*a${index},`.repeat(9)}]`)}`,
  'merge bomb': `a0: &a0 {k: v}\n${lines(12, (index) => `a${index + 1}: &a${index + 1} {<<: [${`*a${index},`.repeat(9)}]}`)}`,
  'alias nesting': `a0: &a0 x\n${lines(100, (index) => `a${index + 1}: &a${index + 1} [*a${index}]`)}`,
  'alias flood': `a: &a x\nb: [${'*a,'.repeat(10_000)}]`,
  'alias cycle': 'a: &a [*a]',
};

function waysPast({ path, syntax, maxKb }: UserFile): Record<string, () => unknown> {
  const write = (text: string) => () =>
    writeFileSync(path, syntax === 'front matter' ? `---\n${text}\n---\nText\n` : text);
  const sparse = (bytes: number) => () => {
    writeFileSync(path, '');
    truncateSync(path, bytes);
  };
  const texts = {
    ...(syntax !== 'text' && { nesting: '['.repeat(maxKb * 1000) }),
    ...(syntax === 'yaml' && maxKb === 2048 && { 'token flood': `a: [${'x,'.repeat(1_000_000)}]` }),
    ...(syntax !== 'text' && syntax !== 'json' && YAML),
  };
  return {
    'one byte over': sparse(maxKb * 1024 + 1),
    'a gigabyte': sparse(2 ** 30),
    FIFO: () => execFileSync('mkfifo', [path]),
    '/dev/zero': () => symlinkSync('/dev/zero', path),
    folder: () => mkdirSync(path),
    'link loop': () => symlinkSync(path, path),
    'UTF-16 without its mark': () => writeFileSync(path, 'a: 1', 'utf16le'),
    'UTF-32': () => writeFileSync(path, Buffer.from('\xff\xfe\0\0a\0\0\0', 'latin1')),
    ...Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, write(text)])),
  };
}

for (const [name, file] of Object.entries(userFiles())) {
  mkdirSync(dirname(file.path), { recursive: true });
  for (const [way, make] of Object.entries(waysPast(file))) {
    make();
    const started = performance.now();
    const refusal = await (async () => file.read(file.path))().then(
      () => 'accepted',
      (error) => (error instanceof OmhError ? error.message : `crashed: ${error}`),
    );
    console.log(JSON.stringify({ name, way, refusal, ms: Math.round(performance.now() - started) }));
    rmSync(file.path, { recursive: true });
  }
}
