import { readSettings } from '../runtime/base/settings.ts';
import type { GatewayState } from '../runtime/hermes/shared-gateway.ts';
import type { Launch } from '../tui/child/job.ts';
import { host } from '../tui/host.ts';
import type { Session } from '../tui/session.ts';

export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY) && process.env.TERM !== 'dumb';
}

/** Starts Hermes under the HUD, the two joined by the channel. */
export function openFramed(
  launch: Launch,
  hermesHome: string,
  label: string | null,
  channel: string,
  gateway: GatewayState | null = null,
): Promise<Session> {
  const { COLORTERM, NO_COLOR } = launch.env;
  // Hermes rounds its skin to 256 colours unless it is told that there are more.
  const depth =
    /^(truecolor|24bit)$/.test(COLORTERM ?? '') && !NO_COLOR ? { PROMPT_TOOLKIT_COLOR_DEPTH: 'DEPTH_24_BIT' } : {};
  // COLUMNS and LINES would describe the window, not the child's part of it.
  const { COLUMNS: _cols, LINES: _rows, ...env } = launch.env;
  const session = { channel, cwd: launch.cwd, hermesHome, gateway, hotkey: readSettings().hotkey, label };
  return host({ ...launch, env: { ...depth, ...env, OMH_CHANNEL: channel } }, session);
}
