import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { errorCode, InputError, OmhError } from '../../../runtime/base/errors.ts';
import type { CodeMap } from '../../../runtime/codemap/graph.ts';
import type { Overview } from '../../../runtime/codemap/views/overview.ts';
import { SIGNATURE } from '../../../runtime/codemap/views/picture/markup.ts';
import { progress } from '../../output.ts';

export const STDOUT = '-';

/** A picture may replace an earlier picture or an empty file, and nothing else. */
export function checkDestination(file: string): void {
  if (file === STDOUT) return;
  if (file === '' || !existsSync(dirname(file))) {
    throw new InputError(`There is no folder for "${file}".`, 'Name a file in a folder that exists.');
  }
  if (!existsSync(file)) return;
  const stats = statSync(file);
  if (stats.isFile() && (stats.size === 0 || readFileSync(file).subarray(0, 100).includes(SIGNATURE))) return;
  throw new InputError(`${file} exists, and omh did not draw it.`, 'Give the picture another file name.');
}

export async function savePictures(
  files: { readonly svg?: string; readonly html?: string },
  map: CodeMap,
  overview: Overview,
  title: string,
): Promise<void> {
  const { MOST_BOXES, svgOf } = await import('../../../runtime/codemap/views/picture/svg.ts');
  const { htmlOf } = await import('../../../runtime/codemap/views/picture/html.ts');
  if (overview.boxes.length > MOST_BOXES) {
    throw new InputError(
      `The picture would have ${overview.boxes.length} boxes; the limit is ${MOST_BOXES}.`,
      `Map a subfolder, or use --by ${MOST_BOXES}.`,
    );
  }
  if (files.svg) save(files.svg, svgOf(map, overview, title));
  if (files.html) save(files.html, htmlOf(map, overview, title));
}

function save(file: string, picture: string): void {
  if (file === STDOUT) return void process.stdout.write(`${picture}\n`);
  try {
    writeFileSync(file, `${picture}\n`);
  } catch (error) {
    throw new OmhError(`${file} cannot be written (${errorCode(error)}).`, 'Check the path and its permissions.');
  }
  progress(`Wrote ${file}`);
}
