import { cellsOf } from '../runtime/base/text/cells.ts';
import { CARET_CELL, SPINNER_CELL } from './look.ts';
import type { HudFrame, HudLine, HudSession } from './protocol.ts';
import { layOut, sceneOf } from './scene.ts';
import { runSpinner } from './spinner.tsx';
import type { HudState, HudStore } from './store.ts';
import { drawLines } from './views/line.tsx';
import { drawPanel, panelBody } from './views/panel.tsx';

function draw(state: HudState, session: HudSession): HudFrame {
  const { cols, rows, look } = state;
  const { above, below } = layOut(sceneOf(state, session), state);
  const content = state.overlay?.draw(panelBody({ cols, rows }), look);
  const overlay = content && cols > 0 ? drawPanel(content, { cols, rows }, look) : null;
  const row = overlay?.findIndex(({ text }) => text.includes(CARET_CELL)) ?? -1;
  const caret = row < 0 ? null : { row, col: cellsOf(overlay?.[row]?.text.split(CARET_CELL)[0] ?? '') };
  return { above: drawLines(above, cols, look), below: drawLines(below, cols, look), overlay, caret };
}

/** Calls `onFrame` with the whole HUD each time that it looks different. */
export function drawFrames(store: HudStore, session: HudSession, onFrame: (frame: HudFrame) => void): void {
  let drawn = draw(store.getState(), session);
  let spinner = ' ';
  let sent = '';
  let isDue = false;

  function send(): void {
    const filled = (lines: readonly HudLine[]): HudLine[] =>
      lines.map(({ text, width }) => ({
        text: text.replaceAll(SPINNER_CELL, spinner).replaceAll(CARET_CELL, ' '),
        width,
      }));
    const { above, below, overlay, caret } = drawn;
    const frame = { above: filled(above), below: filled(below), overlay: overlay && filled(overlay), caret };
    const signature = JSON.stringify(frame);
    if (signature !== sent) onFrame(frame);
    sent = signature;
  }

  // Changes that arrive together make one frame.
  store.subscribe(() => {
    if (isDue) return;
    isDue = true;
    setImmediate(() => {
      isDue = false;
      drawn = draw(store.getState(), session);
      send();
    });
  });
  runSpinner(store, session, (glyph) => {
    spinner = glyph;
    send();
  });
}
