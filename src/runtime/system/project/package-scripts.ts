import { join } from 'node:path';
import { parseShell, simpleCommands } from '../shell/shell-syntax.ts';
import { readProjectFile } from './project-file.ts';

export type Manifest = Readonly<Record<string, unknown>>;

/** The manifest in a folder of the repository. */
export type ManifestSource = (folder: string) => Manifest;

export interface CalledScript {
  readonly folder: string;
  readonly name: string;
  readonly text: string;
}

const MAX_SCRIPTS = 100;

/** A missing or broken package.json reads as empty; the package manager will say what is wrong with it. */
export function parseManifest(text: string | null): Manifest {
  try {
    return JSON.parse((text ?? '').replace(/^\uFEFF/, '')) ?? {};
  } catch {
    return {};
  }
}

export function manifestsIn(root: string): ManifestSource {
  return (folder) => parseManifest(readProjectFile(root, join(folder, 'package.json')));
}

export function scriptsOf({ scripts }: Manifest): Map<string, string> {
  return new Map(Object.entries(scripts ?? {}).filter(([, text]) => typeof text === 'string'));
}

/** The script that these words run, such as `test` for `npm --prefix web t`. */
export function scriptCall([program = '', ...args]: readonly string[]): { folder: string; name: string } | null {
  if (program === 'node' && args[0] === '--run') return { folder: '.', name: args[1] ?? '' };
  if (!/^(?:npm|pnpm|yarn|bun)$/.test(program)) return null;
  const words = args.flatMap((arg) => arg.split('='));
  const folderAt = words.findIndex((word) => /^(?:--prefix|--dir|--cwd|-C|-w|--workspace)$/.test(word)) + 1;
  const [verb = '', name = ''] = words.filter(
    (word, at) => !word.startsWith('-') && (folderAt === 0 || at !== folderAt),
  );
  const folder = (folderAt > 0 && words[folderAt]) || '.';
  return { folder, name: /^run(?:-script)?$/.test(verb) ? name : verb.replace(/^(?:t|tst)$/, 'test') };
}

/** The package scripts that a command runs, directly or through one another, with their `pre` and `post` scripts. */
export function calledScripts(command: string, manifestIn: ManifestSource): CalledScript[] {
  const called = new Map<string, CalledScript>();
  const visit = (script: string, start: string): void => {
    let cwd = start;
    for (const words of simpleCommands(parseShell(script))) {
      if (words[0] === 'cd') cwd = join(cwd, words[1] ?? '');
      const call = scriptCall(words);
      if (!call) continue;
      const folder = join(cwd, call.folder, '.');
      const scripts = scriptsOf(manifestIn(folder));
      for (const name of [`pre${call.name}`, call.name, `post${call.name}`]) {
        const [key, text] = [`${folder}\0${name}`, scripts.get(name)];
        if (text === undefined || called.has(key) || called.size >= MAX_SCRIPTS) continue;
        called.set(key, { folder, name, text });
        visit(text, folder);
      }
    }
  };
  visit(command, '.');
  return [...called.values()];
}
