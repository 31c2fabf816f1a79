import { readFileSync } from 'node:fs';
import { packagePath } from '../../base/paths.ts';
import { findExecutable } from '../../hermes/locate.ts';
import { hasRole } from '../../hermes/tools.ts';
import type { GuardedCall } from '../call.ts';
import { isOn } from '../switches.ts';

const GREPS = /(?:^|[;&(\n]|\bgit|\bxargs)[ \t]*(?:rg|e?grep|ag)\s/;

/** Null when it is switched off or the program is missing. Not by the name `sg`, which on Linux changes groups. */
export function astGrepPlaybook(): string | null {
  if (!isOn('ast-grep') || !findExecutable('ast-grep')) return null;
  return readFileSync(packagePath('data', 'guards', 'ast-grep.md'), 'utf8').trim();
}

export function searchesCode({ name, args }: Pick<GuardedCall, 'name' | 'args'>): boolean {
  if (hasRole(name, 'search')) return args.target !== 'files';
  return hasRole(name, 'shell') && GREPS.test(String(args.command));
}
