import { logOf, type Receipt, redTestsOf } from './receipt.ts';

const FEEDBACK_CHARACTERS = 6000;
const MAX_TESTS = 10;
const MAX_MESSAGE_LINES = 8;

/** Tests that were accepted as red at the base are not the agent's to repair. */
function listFailures(receipt: Receipt): string {
  const excused = new Set(receipt.excused);
  const red = redTestsOf(receipt).filter(({ id, name }) => !excused.has(id) && !excused.has(name));
  if (red.length === 0) return '';
  const entries = red.slice(0, MAX_TESTS).map(({ id, status, message = '' }) => {
    const lines = message.split('\n').filter((line) => line.trim() && !/^\s+at /.test(line));
    return [`- ${id}${status === 'unloadable' ? ' (did not load)' : ''}`, ...lines.slice(0, MAX_MESSAGE_LINES)].join(
      '\n    ',
    );
  });
  if (red.length > MAX_TESTS) entries.push(`- and ${red.length - MAX_TESTS} more`);
  return `\nFailing tests:\n${entries.join('\n')}\n`;
}

/** What an agent is told of a red gate: its verdict, the failing tests with their messages, and its output from the first failure on. */
export function gateFeedback(receipt: Receipt, reason: string, where: string): string {
  const log = logOf(receipt);
  const first = Math.max(0, log.search(/^\s*(?:not ok|FAIL|--- FAIL|✖|×|=+ FAILURES|error\b)/m));
  const half = FEEDBACK_CHARACTERS / 2;
  const excerpt =
    log.length <= FEEDBACK_CHARACTERS
      ? log
      : `${log.slice(first, first + half)}\n[…]\n${log.slice(Math.max(first + half, log.length - half))}`;
  return `omh ran \`${receipt.command}\` on ${where}. ${reason} Repair that.${listFailures(receipt) || ' '}Its output (all of it is in ${receipt.log}):\n${excerpt}`;
}
