import { existsSync, type FSWatcher, readFileSync, watch } from 'node:fs';
import { join } from 'node:path';

export interface Terminal {
  /** The device, such as `/dev/pts/3`. */
  readonly tty: string;
  /** A device's name is used again, so a breadcrumb from before this time is another terminal's. */
  readonly openedAt: number;
}

/**
 * Hermes notes which conversation each terminal shows. Calls back with its id whenever that changes.
 * Returns the way to look once more, for a system that is out of file watches or a home that is not there yet.
 */
export function followBreadcrumb(home: string, terminal: Terminal, onSession: (id: string) => void): () => void {
  const folder = join(home, 'terminal-sessions');
  const path = join(folder, `tty-${terminal.tty.slice(1).replace(/[^\w.-]/g, '-')}`);
  let watching: { path: string; watcher: FSWatcher } | null = null;
  let shown: string | null = null;

  function watchNearest(): void {
    const nearest = existsSync(folder) ? folder : home;
    if (watching?.path === nearest) return;
    watching?.watcher.close();
    try {
      watching = { path: nearest, watcher: watch(nearest, look).on('error', () => {}) };
    } catch {
      watching = null;
    }
  }

  function look(): void {
    watchNearest();
    const session = readBreadcrumb(path, terminal.openedAt);
    if (!session || session === shown) return;
    shown = session;
    onSession(session);
  }

  look();
  return look;
}

function readBreadcrumb(path: string, since: number): string | null {
  try {
    const { session_id: session, ts: seconds } = JSON.parse(readFileSync(path, 'utf8'));
    return typeof session === 'string' && seconds * 1000 >= since ? session : null;
  } catch {
    return null;
  }
}
