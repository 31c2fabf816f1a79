import { resolve } from 'node:path';
import { readUserText } from '../../base/files/user-text.ts';

/** A file of the project, or nothing if it is missing, huge or not text: its own tools will report that better. */
export function readProjectFile(root: string, path: string): string {
  try {
    return readUserText(resolve(root, path)) ?? '';
  } catch {
    return '';
  }
}
