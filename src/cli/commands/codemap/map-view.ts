import detected, { Chalk } from 'chalk';
import { cellsOf, padding } from '../../../runtime/base/text/cells.ts';
import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import { counted, listNames } from '../../../runtime/base/text/words.ts';
import { outgoing } from '../../../runtime/codemap/analysis/cycles.ts';
import type { CodeMap, Finding } from '../../../runtime/codemap/graph.ts';
import type { Arrow, Overview } from '../../../runtime/codemap/views/overview.ts';
import { headlineOf, shortenPath, shortNames, verdictOf } from '../../../runtime/codemap/views/summary.ts';

const chalk = process.env.NO_COLOR ? new Chalk({ level: 0 }) : detected;

const BAR_CELLS = 8;
const SHOWN = { findings: 8, cut: 3, loop: 6, unresolved: 5 };
const SEVERITY = { high: chalk.red, medium: chalk.yellow, low: chalk.dim };

export function mapAsText(map: CodeMap, overview: Overview, title: string, columns: number): string {
  if (map.modules.length === 0) {
    return [
      `No TypeScript, JavaScript, Python, Go or Rust was read in ${plainLine(title)}.`,
      ...notes(map, overview),
    ].join('\n');
  }
  const verdict = map.cycles.length > 0 ? chalk.red(`↻ ${verdictOf(map)}`) : chalk.green(`✓ ${verdictOf(map)}`);
  const header = [`${chalk.bold(plainLine(title))}  ${verdict}`, chalk.dim(headlineOf(map))];
  return [header, layers(overview, columns), findings(map.findings), notes(map, overview)]
    .filter((section) => section.length > 0)
    .map((section) => section.join('\n'))
    .join('\n\n');
}

/** A row for each box, from the top layer down, with as many of its imports as fit. */
function layers({ boxes, arrows }: Overview, columns: number): string[] {
  const short = shortNames(boxes.map(({ name }) => name));
  const imports = outgoing(arrows.toSorted((a, b) => Number(b.back) - Number(a.back) || b.imports - a.imports));
  const names = boxes.map(({ name }) => shortenPath(name, Math.floor(columns * 0.36)));
  const nameCells = names.reduce((most, name) => Math.max(most, cellsOf(name)), 0);
  const largest = boxes.reduce((most, { lines }) => Math.max(most, lines), 1);
  const heading = `Layer  ${' '.repeat(nameCells)}  Files  ${'Lines'.padEnd(BAR_CELLS)}  Imports`;
  const room = columns - heading.length + 'Imports'.length;

  const rows = boxes.map(({ name, files, lines, level, tangled }, index) => {
    const shown = names[index] ?? '';
    const cells = Math.ceil((lines / largest) * BAR_CELLS);
    return [
      `${chalk.dim((boxes[index - 1]?.level === level ? '' : String(level)).padStart(4))} ${tangled > 0 ? chalk.red('↻') : ' '} ${shown}${padding(shown, nameCells)}`,
      String(files.length).padStart(5),
      chalk.cyan('■'.repeat(cells)) + chalk.dim('·'.repeat(BAR_CELLS - cells)),
      importList(imports.get(name) ?? [], short, room),
    ].join('  ');
  });
  return [chalk.bold(heading), ...rows.map((row) => row.trimEnd())];
}

function importList(arrows: readonly Arrow[], short: ReadonlyMap<string, string>, room: number): string {
  const shown: string[] = [];
  let left = room;
  for (const [index, { to, back, tangled }] of arrows.entries()) {
    const text = `${back ? '↑' : ''}${plainLine(short.get(to) ?? to)}`;
    const rest = arrows.length - index;
    left -= cellsOf(text) + 1;
    if (left < (rest > 1 ? `+${rest}`.length : -1)) return [...shown, chalk.dim(`+${rest}`)].join(' ');
    shown.push(back ? (tangled ? chalk.red : chalk.yellow)(text) : text);
  }
  return shown.join(' ');
}

function findings(all: readonly Finding[]): string[] {
  if (all.length === 0) return [];
  const lines = all.slice(0, SHOWN.findings).flatMap(({ severity, summary, advice, loop, cut }) => {
    const round = loop.length > SHOWN.loop ? [...loop.slice(0, SHOWN.loop), '…'] : loop;
    const details = [
      ...(loop.length > 0 ? [`loop ${[...round, loop[0]].join(' → ')}`] : [advice]),
      ...cut.slice(0, SHOWN.cut).map(({ from, line, to }) => `cut  ${from}:${line} → ${to}`),
      ...(cut.length > SHOWN.cut ? [`and  ${counted(cut.length - SHOWN.cut, 'more import')}`] : []),
    ];
    const head = `${SEVERITY[severity](severity.padStart(6))}  ${plainLine(summary)}`;
    return [head, ...details.map((detail) => `        ${chalk.dim(plainLine(detail))}`)];
  });
  const more =
    all.length > SHOWN.findings ? [chalk.dim(`${all.length - SHOWN.findings} more are in --json and --html.`)] : [];
  return [chalk.bold('Findings'), ...lines, ...more];
}

function notes({ skipped, unresolved, leftOut }: CodeMap, { arrows, hiddenTests }: Overview): string[] {
  const dangling = unresolved.map(({ from, line, specifier }) => `${specifier} (${from}:${line})`);
  return [
    arrows.some(({ back }) => back) && '↑ points up the layers; ↻ holds files that are in a cycle.',
    hiddenTests > 0 && `Not drawn: ${counted(hiddenTests, 'test file')} (--tests).`,
    leftOut.length > 0 && `Vendored or built, and not read: ${listNames(leftOut)} (--include).`,
    skipped.length > 0 && `Skipped: ${listNames(skipped.map(({ path }) => path))}.`,
    dangling.length > 0 && `Imports that lead nowhere: ${listNames(dangling, SHOWN.unresolved)}.`,
  ].flatMap((note) => (note ? [chalk.dim(note)] : []));
}
