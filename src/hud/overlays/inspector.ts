import type { LaneRow } from '../../runtime/engine/lane-row.ts';
import { laneLines } from '../views/dock-lines.ts';
import type { OverlayContext } from './context.ts';
import { laneScreen } from './lane-screen.ts';
import { isCancel, moveSelection, type Overlay, selectable } from './overlay.ts';

/** Every lane, also those that the dock has folded or let go: the newest run's first. */
export function inspector(context: OverlayContext): Overlay {
  let selected = 0;

  function lanes(): { run: string | null; lane: LaneRow }[] {
    const { runs, chat } = context.state();
    return [
      ...runs.toReversed().flatMap(({ id, lanes }) => lanes.map((lane) => ({ run: id, lane }))),
      ...chat.children.map((lane) => ({ run: null, lane })),
    ];
  }

  const overlay: Overlay = {
    draw({ cols, rows }, look) {
      const all = lanes();
      const first = Math.max(0, selected - rows);
      const near = all.slice(first, selected + rows).map(({ lane }) => lane);
      const lines =
        all.length > 0
          ? selectable(laneLines(near, cols - 2, look), selected - first, rows, look)
          : [[{ text: 'There are no lanes yet. /omh dag-ulw GOAL starts some.' }]];
      const run = all[selected]?.run;
      const opens = run ? 'enter opens' : "Hermes's own children are steered in Hermes";
      return {
        title: run ? `Lanes ${look.glyphs.dot} run ${run}` : 'Lanes',
        lines,
        hint: all.length > 0 ? `${opens} ${look.glyphs.dot} esc closes` : 'esc closes',
      };
    },
    onKey(key) {
      if (isCancel(key)) return null;
      const all = lanes();
      selected = moveSelection(selected, all.length, key);
      const chosen = all[selected];
      return key.name === 'enter' && chosen?.run
        ? laneScreen(context, chosen.run, chosen.lane.id, () => overlay)
        : overlay;
    },
  };
  return overlay;
}
