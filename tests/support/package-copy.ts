import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../src/runtime/base/paths.ts';

/** The built package in another folder, without its libraries. Returns its program. */
export function copyPackage(to: string): string {
  const { files }: { files: string[] } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
  for (const part of ['package.json', ...files.filter((name) => !name.startsWith('!'))]) {
    cpSync(packagePath(part), join(to, part), { recursive: true, filter: (path) => !/pycache|tsbuildinfo/.test(path) });
  }
  return join(to, 'dist', 'omh.js');
}
