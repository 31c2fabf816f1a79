import { Worker } from 'node:worker_threads';
import type { FromHud, HudSession, ToHud } from '../hud/protocol.ts';
import { packagePath } from '../runtime/base/paths.ts';
import { plainLine } from '../runtime/base/text/plain-text.ts';

export interface HudThread {
  /** False once the HUD has crashed. Hermes goes on without it. */
  readonly alive: boolean;
  send(message: ToHud): void;
}

/** Ink runs in a worker: loading it and laying out a frame would otherwise hold up keys. */
export function startHud(session: HudSession, onMessage: (message: FromHud) => void, columns: () => number): HudThread {
  const worker = new Worker(packagePath('dist', 'hud.js'), {
    workerData: session,
    // Its output must not reach the terminal behind the painter's back.
    stdout: true,
    stderr: true,
    resourceLimits: { maxYoungGenerationSizeMb: 4 },
  });
  const thread = { alive: true, send: (message: ToHud): void => worker.postMessage(message) };
  worker.on('message', onMessage).on('error', (error) => {
    thread.alive = false;
    const text = plainLine(`[OMH] The HUD stopped: ${error.message}`)
      .replace(/[^ -~]/g, '?')
      .slice(0, columns());
    onMessage({
      type: 'frame',
      frame: { above: [], below: [{ text, width: text.length }], overlay: null, caret: null },
    });
    onMessage({ type: 'closed' });
  });
  return thread;
}
