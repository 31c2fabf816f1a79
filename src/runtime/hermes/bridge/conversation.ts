/**
 * Where a chat is held: Hermes's classic screen, its own TUI, the desktop app's back end, the shared gateway for a
 * viewer on this machine, a messenger, or somewhere with nobody to show anything to, such as a one-shot or a cron job.
 */
export type Surface = 'terminal' | 'tui' | 'desktop' | 'local' | 'messenger' | 'other';

/** What the plugin says of the conversation that a message belongs to. `plugin/conversations.py` is the other end. */
export interface Conversation {
  readonly surface: Surface;
  /** `SURFACE-HASH`, the same after a restart. Absent where the whole process is one chat. */
  readonly id?: string;
  /** The first id that Hermes gave it, by which the window of a viewer is found. */
  readonly session?: string;
  readonly cwd?: string;
  /** The width of the classic screen, which breaks lines in the middle of a word. Other surfaces wrap text themselves. */
  readonly columns?: number;
  /** The way back to it, which only the plugin reads. In a messenger, `home` is the gateway's Hermes home. */
  readonly address?: { readonly home?: string } | null;
}

/** Whether a conversation keeps to its own runs, and they to it. Terminals share those of their repository. */
export const isPrivate = (conversation: string): boolean => /^(?:desktop|local|messenger|other)-/.test(conversation);

/** Where the chat's own tools work. In a terminal Hermes may have moved them, as `hermes -w` does. */
export function chatFolder({ surface, cwd }: { surface: Surface; cwd: string }): string {
  const hasOwnFolder = ['tui', 'desktop', 'local', 'messenger'].includes(surface);
  return hasOwnFolder ? cwd : process.env.TERMINAL_CWD || process.cwd();
}
