import { truncate } from '../../../runtime/base/text/cells.ts';
import { plainText } from '../../../runtime/base/text/plain-text.ts';
import { describeReflex } from '../../../runtime/reflexes/format/describe.ts';
import { Journal, type Trace } from '../../../runtime/reflexes/journal.ts';
import { alignColumns } from '../../columns.ts';
import type { Invocation } from '../../command.ts';
import { progress, report } from '../../output.ts';
import { reflexesHere, summaryOf } from './here.ts';

export function listReflexes({ flags }: Invocation): void {
  const { queue, library } = reflexesHere();
  for (const problem of library.problems) progress(`Skipped ${problem}`);
  const rows = library.reflexes.map((reflex) => summaryOf(queue, reflex));
  report(flags, rows, () => {
    const cells = rows.map((row) => [row.name, row.status, row.readOnly ? 'reads' : 'writes', row.description]);
    const lines = alignColumns(cells).map((line) => truncate(line, process.stdout.columns || Number.POSITIVE_INFINITY));
    return [...lines, '', 'Only an approved reflex starts by itself. Read one with `omh habits show NAME`.'].join('\n');
  });
}

const SHOWN_TRACES = 5;

export function showReflex({ args: [name = ''], flags }: Invocation): void {
  const { queue, library } = reflexesHere();
  const reflex = library.get(name);
  const summary = summaryOf(queue, reflex);
  const journal = new Journal(queue.log, reflex);
  const traces = journal.traces().reverse();
  const practices = journal.practices();
  const practice = { times: practices.length, agreed: practices.filter(({ agreed }) => agreed).length };
  report(flags, { ...summary, text: reflex.text, practice, traces }, () =>
    plainText(
      [
        `${reflex.name} (${summary.status}): ${reflex.description}`,
        ...(reflex.origin === 'suggestion' ? [] : [reflex.path]),
        ...describeReflex(reflex),
        ...(practice.times > 0
          ? [`In practice it did as the agent did ${practice.agreed} of ${practice.times} times.`]
          : []),
        ...describeTraces(traces.slice(0, SHOWN_TRACES)),
      ].join('\n'),
    ),
  );
}

function describeTraces(traces: readonly Trace[]): string[] {
  if (!traces[0]) return [];
  const walks = traces.map(({ at, start, dry, cause, spent }) => [
    new Date(at).toLocaleString('sv'),
    dry ? `${start}, dry` : start,
    cause ? `handed back: ${cause}` : 'done',
    `${spent.seconds.toFixed(1)} s`,
  ]);
  const steps = traces[0].steps.map(({ place, outcome, step }) => [place, outcome, step]);
  const indented = (rows: string[][]): string[] => alignColumns(rows).map((line) => `  ${line}`);
  return ['Latest walks:', ...indented(walks), 'The last one:', ...indented(steps)];
}
