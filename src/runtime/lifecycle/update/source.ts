import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError } from '../../base/errors.ts';

const GIT_URL = /^(?:git\+(?:https?|ssh|file):\/\/|git:\/\/|github:[\w.-]+\/)\S/;
/** Whoever holds these names on a registry, it is not this project. */
const ON_A_REGISTRY = /\/(?:oh-my-hermes|omh)\/-\//i;
const FIX = 'Give a git URL, a .tgz made by `npm pack`, or a folder: omh update --from SOURCE';

/** Where to get omh, in words that npm cannot take for a package's name. */
export function parseSource(text: string): string {
  if (GIT_URL.test(text)) return text;
  if (/^(?:https?|ssh):\/\//.test(text) && !ON_A_REGISTRY.test(text)) {
    return /\.(?:tgz|tar\.gz)(?:\?|$)/.test(text) ? text : `git+${text}`;
  }
  if (/^[\w.-]+@[\w.-]+:[^/]/.test(text) && !text.includes('@npm:')) return `git+ssh://${text}`;
  const path = text.startsWith('file://') ? fileURLToPath(text) : resolve(text.replace(/^file:/, ''));
  if (text && existsSync(path)) return path;
  throw new InputError(
    /^(?:[./]|file:)/.test(text)
      ? `${path} is not there.`
      : `"${text}" is no git URL, tarball or folder. omh is on no registry, so a package of its name is a stranger's.`,
    FIX,
  );
}
