import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import { type Library, openLibrary } from '../../../runtime/knowledge/skills/library.ts';
import { progress } from '../../output.ts';

/** The current directory's skills. What had to be skipped is named on stderr. */
export function libraryHere(): Library {
  const library = openLibrary(process.cwd());
  for (const problem of library.problems) progress(`omh: skipped ${plainLine(problem)}`);
  return library;
}
