import { join } from 'node:path';
import { readProjectFile } from './project-file.ts';

export type Manifest = Readonly<Record<string, unknown>>;

/** The manifest in a folder of the repository. */
export type ManifestSource = (folder: string) => Manifest;

/** A missing or broken package.json reads as empty; the package manager will say what is wrong with it. */
export function parseManifest(text: string | null): Manifest {
  try {
    return JSON.parse(text ?? '') ?? {};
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
