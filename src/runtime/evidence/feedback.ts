import { readFileSync } from 'node:fs';
import type { Receipt } from './receipt.ts';

const FEEDBACK_CHARACTERS = 6000;

export function logOf({ log }: Receipt): string {
  try {
    return readFileSync(log, 'utf8');
  } catch {
    return '';
  }
}

/** What an agent is told of a red gate: its verdict, and its output from the first failure on. */
export function gateFeedback(receipt: Receipt, reason: string, where: string): string {
  const log = logOf(receipt);
  const first = Math.max(0, log.search(/^\s*(?:not ok|FAIL|--- FAIL|✖|×|=+ FAILURES|error\b)/m));
  const half = FEEDBACK_CHARACTERS / 2;
  const excerpt =
    log.length <= FEEDBACK_CHARACTERS
      ? log
      : `${log.slice(first, first + half)}\n[…]\n${log.slice(Math.max(first + half, log.length - half))}`;
  return `omh ran \`${receipt.command}\` on ${where}. ${reason} Repair that. Its output (all of it is in ${receipt.log}):\n${excerpt}`;
}
