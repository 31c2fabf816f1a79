import { existsSync, readFileSync } from 'node:fs';
import { OmhError } from '../base/errors.ts';
import { writeAtomically } from '../base/files/atomic-write.ts';
import { hermesConfigPath } from './config.ts';
import { noteCreation, noteFootprint } from './footprint.ts';
import { spliceBetween } from './revert-config.ts';

/** From the bytes, so that a BOM and the line ends stay. Empty when there is no config. */
export function configText(home: string): string {
  const path = hermesConfigPath(home);
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  const text = bytes.toString();
  if (!bytes.includes(0) && bytes.equals(Buffer.from(text))) return text;
  throw new OmhError(`${path} is not UTF-8, which is all that Hermes reads.`, 'Save it again with the UTF-8 encoding.');
}

/** The only way by which omh adds to Hermes's config: it notes the edit, for `omh uninstall` to undo. */
export function writeConfig(home: string, edited: string, keys: readonly string[], value: string): void {
  const path = hermesConfigPath(home);
  const splice = spliceBetween(configText(home), edited);
  noteCreation(home, path);
  noteFootprint(home, ({ edits }) => ({
    edits: [...edits.filter((edit) => edit.keys.join() !== keys.join()), { keys: [...keys], value, splice }],
  }));
  writeAtomically(path, edited);
}
