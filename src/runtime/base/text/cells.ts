import stringWidth from 'string-width';

const graphemes = new Intl.Segmenter();
/** No character that is worth showing takes more code units a cell. */
const MAX_UNITS_PER_CELL = 16;

/** Signs that the HUD is made of, each a cell wide. Measuring any other text means cutting it into graphemes. */
const ONE_CELL_EACH = /^[ -~·×»–—…←-↓─-◻✓✗⠀-⣿\ue000\ue001]*$/;

/** How many terminal cells the text takes. */
export const cellsOf = (text: string): number => (ONE_CELL_EACH.test(text) ? text.length : stringWidth(text));

/** Cuts text to a number of terminal cells, never inside a character. */
export function truncate(text: string, cells: number, ellipsis = '…'): string {
  const head = text.slice(0, Math.max(0, cells) * MAX_UNITS_PER_CELL);
  if (head === text && cellsOf(text) <= cells) return text;
  let kept = '';
  let left = cells - cellsOf(ellipsis);
  if (left < 0) return '';
  for (const { segment } of graphemes.segment(head)) {
    left -= cellsOf(segment);
    if (left < 0) break;
    kept += segment;
  }
  return kept + ellipsis;
}

/** The spaces that bring text to a number of cells. */
export const padding = (text: string, cells: number): string => ' '.repeat(Math.max(0, cells - cellsOf(text)));
