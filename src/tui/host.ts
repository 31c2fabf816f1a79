import type { HudSession } from '../hud/protocol.ts';
import { Job, type Launch } from './child/job.ts';
import { Keyboard } from './outer/keyboard.ts';
import { windowSize } from './outer/window.ts';
import { childRows } from './paint/compose.ts';
import type { Session } from './session.ts';

/** Runs a program in this terminal, framed by the HUD. The child starts first; the rest loads while it does. */
export async function host(launch: Launch, hud: Omit<HudSession, 'terminal'>): Promise<Session> {
  const size = windowSize();
  const openedAt = Date.now();
  const job = new Job(launch, { cols: size.cols, rows: childRows(size.rows) });
  const keyboard = new Keyboard();
  keyboard.stream.setRawMode(true);
  const { Session } = await import('./session.ts');
  return new Session(job, keyboard, { ...hud, terminal: { tty: job.tty, openedAt } }, size);
}
