import { callingChat } from '../runtime/base/chat-origin.ts';
import { describeError, EXIT, OmhError } from '../runtime/base/errors.ts';
import { plainText } from '../runtime/base/text/plain-text.ts';
import { wrapText } from '../runtime/base/text/wrap.ts';

/** The width of the window that shows this stream. A pipe has none, unless a chat prints what comes through it. */
export function widthOf(stream: NodeJS.WriteStream): number | undefined {
  if (stream.isTTY) return stream.columns;
  return callingChat() ? Number(process.env.OMH_CHAT_COLUMNS) || undefined : undefined;
}

/** The command's result: one JSON value under `--json`, otherwise the text, whose untrusted parts the caller strips. */
export function report(flags: { readonly json?: boolean }, value: unknown, text: () => string): void {
  reportVerbatim(flags, value, () => wrapText(text(), widthOf(process.stdout)));
}

/** As `report`, for text whose lines must stay as they are: a patch, a script, a drawing. */
export function reportVerbatim(flags: { readonly json?: boolean }, value: unknown, text: () => string): void {
  process.stdout.write(`${flags.json ? JSON.stringify(value, null, 2) : text()}\n`);
}

/** Progress and warnings, kept off stdout. */
export function progress(line: string): void {
  process.stderr.write(`${wrapText(plainText(line), widthOf(process.stderr))}\n`);
}

/** Prints cause and fix, and returns the exit code. */
export function reportFailure(error: unknown, json: boolean): number {
  progress(`omh: ${describeError(error)}`);
  if (process.env.OMH_DEBUG && error instanceof Error) progress(error.stack ?? '');
  const known = error instanceof OmhError ? error : null;
  if (json) report({ json }, { error: known?.message ?? describeError(error), fix: known?.fix ?? null }, String);
  return known?.exitCode ?? EXIT.failed;
}
