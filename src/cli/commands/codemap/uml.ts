import { basename, resolve } from 'node:path';
import { InputError } from '../../../runtime/base/errors.ts';
import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import type { CodeMap } from '../../../runtime/codemap/graph.ts';
import { mapCode } from '../../../runtime/codemap/map-code.ts';
import type { Detail } from '../../../runtime/codemap/views/grouping.ts';
import { mermaidOf } from '../../../runtime/codemap/views/mermaid.ts';
import { DEFAULT_BOXES, overviewOf } from '../../../runtime/codemap/views/overview.ts';
import type { Invocation } from '../../command.ts';
import { progress, reportVerbatim } from '../../output.ts';
import { mapAsText } from './map-view.ts';
import { checkDestination, STDOUT, savePictures } from './pictures.ts';

type Flags = Record<'svg' | 'html' | 'by' | 'exclude' | 'include', string> & Record<'mermaid' | 'tests', boolean>;

const MOST_WARNINGS = 20;

export async function run({ args: [folder = '.'], flags }: Invocation<Flags>): Promise<void> {
  const detail = parseDetail(flags.by);
  const printers = [flags.json, flags.mermaid, flags.svg === STDOUT, flags.html === STDOUT].filter(Boolean).length;
  if (printers > 1)
    throw new InputError('Two formats would both be printed.', 'Keep one, or give a picture a file name.');
  for (const file of [flags.svg, flags.html]) if (file !== undefined) checkDestination(file);

  const map = await mapCode(folder, { exclude: splitGlobs(flags.exclude), include: splitGlobs(flags.include) });
  const title = basename(resolve(folder));
  const overview = () => overviewOf(map, detail, flags.tests);
  warnOfSkipped(map);
  if (flags.svg ?? flags.html) await savePictures(flags, map, overview(), title);
  if (flags.svg === STDOUT || flags.html === STDOUT) return;
  reportVerbatim(flags, map, () =>
    flags.mermaid
      ? mermaidOf(overview(), typeof detail === 'string')
      : mapAsText(map, overview(), title, process.stdout.columns || 100),
  );
}

function parseDetail(text = String(DEFAULT_BOXES)): Detail {
  if (text === 'module' || text === 'package') return text;
  if (/^\d{1,5}$/.test(text) && Number(text) >= 2) return Number(text);
  throw new InputError(`--by is "${text}".`, 'Give module, package, or a number of boxes from 2 up.');
}

/** A comma within braces belongs to its glob. */
const splitGlobs = (text: string | undefined): string[] | undefined => text?.split(/,(?![^{]*\})/);

function warnOfSkipped({ skipped }: CodeMap): void {
  for (const { path, reason } of skipped.slice(0, MOST_WARNINGS)) progress(plainLine(`Skipped ${path}: ${reason}.`));
  if (skipped.length > MOST_WARNINGS)
    progress(`Skipped ${skipped.length - MOST_WARNINGS} more; --json lists them all.`);
}
