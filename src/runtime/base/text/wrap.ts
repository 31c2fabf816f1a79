/** Further right than this share of the width, a hanging indent would leave too little room. */
const MAX_HANG = 0.5;
const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60]/g;

/** Near enough to break lines by. Every command loads this file, and the exact measure takes 20 ms to load. */
const cellsOf = (text: string): number => text.length + (text.match(WIDE)?.length ?? 0);

/**
 * Breaks long lines between words, and hangs the rest under the line's last column. A path, or a command in backticks,
 * is never broken, so that it can still be copied; one that is too long is left to the terminal.
 */
export function wrapText(text: string, cols: number | undefined): string {
  if (!cols) return text;
  let label = '';
  return text.replace(/^.+$/gm, (line) => {
    label = filledLabel(line, label) ?? labelOf(line, cols * MAX_HANG);
    return cellsOf(line) > cols ? wrapLine(line, label, cols) : line;
  });
}

function wrapLine(line: string, label: string, cols: number): string {
  const hang = cellsOf(label);
  const rows: string[] = [];
  let row = '';
  let used = hang;
  for (const [spaced, word = ''] of line
    .slice(label.length)
    .trimEnd()
    .matchAll(/ *((?:`[^`]{1,200}`|[^ ])+)/g)) {
    if (row && used + cellsOf(spaced) > cols) {
      rows.push(row);
      row = word;
      used = hang + cellsOf(word);
    } else {
      row += spaced;
      used += cellsOf(spaced);
    }
  }
  return label + [...rows, row].join(`\n${' '.repeat(hang)}`);
}

/** A name that fills its column leaves a gap of one space, so only the line above shows that it is a label. */
function filledLabel(line: string, above: string): string | undefined {
  const name = /^ +\w+ (?=\S)/.exec(line)?.[0];
  return name?.length === above.length ? name : undefined;
}

/** What stands before the last column: up to a gap of two spaces, or else the indent and any bullet. */
function labelOf(line: string, most: number): string {
  const head = line.slice(0, most + 1);
  return /^.* {2}(?:[!*-] )?(?=\S)/.exec(head)?.[0] ?? /^ ?(?:[!*-] )?/.exec(head)?.[0] ?? '';
}
