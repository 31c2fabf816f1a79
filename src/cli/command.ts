import { InputError } from '../runtime/base/errors.ts';
import { plainLine } from '../runtime/base/text/plain-text.ts';

/** What a command was called with. Flags are camel-cased: `--dry-run` is `dryRun`. */
export interface Invocation<Flags = object> {
  readonly args: readonly string[];
  readonly flags: Readonly<Partial<Flags & { json: boolean; yes: boolean }>>;
}

/** The exit code; nothing means success. */
// biome-ignore lint/suspicious/noConfusingVoidType: a command that only prints returns nothing
type ExitCode = number | void;

/** A command as data. Help reads only this; the code is loaded when the command runs. */
export interface CommandSpec {
  /** The words, then the arguments: `theme set <name>`. */
  readonly usage: string;
  readonly summary: string;
  readonly example?: string;
  /** Other spellings of the last word. */
  readonly aliases?: readonly string[];
  /** Each flag with its help: `{ '--gate <command>': '…' }`. `--json` and `--yes` are always there. */
  readonly flags?: Readonly<Record<string, string>>;
  /** Left out of help: omh calls it, people do not. */
  readonly internal?: boolean;
  /** Absent for a word that only groups other commands. */
  load?(): Promise<{ run(invocation: Invocation): ExitCode | Promise<ExitCode> }>;
}

/** What every command that runs takes. */
export const COMMON_FLAGS = { '--json': 'print one JSON value', '-y, --yes': 'accept the defaults without asking' };

/** The words that name a command, without its arguments. */
export const wordsOf = ({ usage }: Pick<CommandSpec, 'usage'>): string[] =>
  usage.split(' ').filter((word) => /^[a-z]/.test(word));

export function wholeNumber(flag: string, value: string, most: number): number {
  if (/^[1-9]\d*$/.test(value) && Number(value) <= most) return Number(value);
  throw new InputError(`${flag} cannot be "${plainLine(value)}".`, `Give a whole number from 1 to ${most}.`);
}
