import { truncate } from '../../../runtime/base/text/cells.ts';
import { alignColumns } from '../../columns.ts';
import type { Invocation } from '../../command.ts';
import { progress, report } from '../../output.ts';
import { reflexesHere, summaryOf } from './here.ts';

export function run({ flags }: Invocation): void {
  const { queue, library } = reflexesHere();
  for (const problem of library.problems) progress(`Skipped ${problem}`);
  const rows = library.reflexes.map((reflex) => summaryOf(queue, reflex));
  report(flags, rows, () => {
    const cells = rows.map((row) => [row.name, row.status, row.readOnly ? 'reads' : 'writes', row.description]);
    const lines = alignColumns(cells).map((line) => truncate(line, process.stdout.columns || Number.POSITIVE_INFINITY));
    return [...lines, '', 'Only an approved reflex starts by itself. Read one with `omh habits show NAME`.'].join('\n');
  });
}
