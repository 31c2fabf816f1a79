import { randomUUID } from 'node:crypto';
import { writeAtomically } from '../../base/files/atomic-write.ts';
import { guardPath, removeOldFiles } from '../../base/files/guard-records.ts';
import { maskSecrets } from '../../base/text/secrets.ts';

const PREVIEW_CHARACTERS = 1500;
/** Hermes's readers cut longer lines. */
const LONG_LINE = /[^\n]{1900}[^\n]*/g;
const PIECE = /[^\n]{1,400}(?:[ ,]|$)|[^\n]{1,400}/gu;

/** Saves the text where it can be searched by line, and returns its two ends with the way to the rest. */
export function offload(text: string): string {
  const path = guardPath('outputs', `${randomUUID().slice(0, 13)}.txt`);
  const saved = maskSecrets(text).replace(LONG_LINE, (line) => line.match(PIECE)?.join('\n') ?? line);
  removeOldFiles(guardPath('outputs'));
  writeAtomically(path, saved);
  return preview(saved, path);
}

export function preview(saved: string, path: string): string {
  return [
    saved.slice(0, PREVIEW_CHARACTERS).replace(/[\ud800-\udbff]$/, ''),
    `[OMH] This is a preview. The whole is saved in ${path} . Search that file with search_files or grep, or page through it with read_file.`,
    saved.slice(-PREVIEW_CHARACTERS).replace(/^[\udc00-\udfff]/, ''),
  ].join('\n…\n');
}
