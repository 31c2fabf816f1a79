import { OmhError } from '../base/errors.ts';
import { writeAtomically } from '../base/files/atomic-write.ts';
import { readUserText } from '../base/files/user-text.ts';

/** Writes an approved draft, never over another file. It may be called again after a crash. */
export function writeDraft(path: string, text: string): void {
  const existing = readUserText(path);
  if (existing === null) writeAtomically(path, text);
  else if (existing !== text) {
    throw new OmhError(`${path} exists, and is not what was suggested.`, 'Move it aside, or refuse the suggestion.');
  }
}
