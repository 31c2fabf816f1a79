import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { EventLog } from '../../src/runtime/base/event-log.ts';
import { omhCommand, packagePath } from '../../src/runtime/base/paths.ts';
import { type ChatEvent, chatStream } from '../../src/runtime/hermes/bridge/chat-events.ts';
import type { Sandbox } from './sandbox.ts';
import { openTerminal, type TerminalOptions } from './terminal.ts';

/**
 * omh hosting a program whose every byte the test chooses, for terminal behaviour that Hermes cannot be made to show
 * on cue. `shell` is a bash script to run omh from, as `"$@"`.
 */
export async function hostPuppet(box: Sandbox, options: TerminalOptions & { shell?: string } = {}) {
  const path = join(box.root, `puppet-${Math.random().toString(36).slice(2, 8)}.sock`);
  const server = createServer().listen(path);
  box.onDispose(() => void server.close());
  const env = { OMH_HERMES: packagePath('tests/support/puppet-child.cjs'), PUPPET_SOCKET: path, ...options.env };
  const argv = options.shell ? ['bash', '--norc', '-c', options.shell, 'bash', ...omhCommand()] : omhCommand();
  const terminal = openTerminal(box, argv, { cols: 80, rows: 24, ...options, env });

  const [socket] = (await once(server, 'connection')) as [Socket];
  const seen = { input: '', sizes: [] as [number, number][], channel: '' };
  const lines = createInterface({ input: socket.on('error', () => {}) }).on('error', () => {});
  lines.on('line', (line) => {
    const { input, size, ...rest } = JSON.parse(line);
    seen.input += input ?? '';
    if (size) seen.sizes.push(size);
    Object.assign(seen, rest);
  });
  await once(lines, 'line');
  const order = (command: object): void => void socket.write(`${JSON.stringify(command)}\n`);
  const log = new EventLog();
  box.onDispose(() => log.close());

  return {
    terminal,
    seen,
    order,
    print: (text: string) => order({ print: text }),
    /** Feeds the HUD as the bridge would. */
    announce: (...events: ChatEvent[]) => log.append(chatStream(seen.channel), ...events),
  };
}

/** What omh prints itself above a child that cannot draw its banner. */
export const BANNER = 'OH-MY-HERMES  "done" means verified';

/** A prompt like Hermes's, which leaves the cursor after `❯ `. */
export const promptBlock = (cols: number): string => `${'─'.repeat(cols)}\r\n❯ \r\n${'─'.repeat(cols)}\x1b[A\r\x1b[2C`;

export const runningLanes = (count: number): ChatEvent[] =>
  Array.from({ length: count }, (_, index): ChatEvent[] => [
    { type: 'child-planned', session: `s${index}`, goal: `Lane ${index}` },
    { type: 'request', session: `s${index}`, model: 'm', effort: 'low' },
  ]).flat();
