import { readFileSync } from 'node:fs';
import { listNames } from '../base/text/words.ts';
import type { Ending } from '../system/processes/run-command.ts';
import type { TestCounts } from './runners/runner.ts';

/** What omh saw when it ran a gate. Only `runGate` makes one. Plain data, so it can be stored. */
export interface Receipt {
  readonly version: 1;
  readonly command: string;
  /** The git tree of the files as the gate found them, committed or not. */
  readonly tree: string;
  /** A hash of the variables, tools and ignored files that the gate had. */
  readonly environment: string;
  readonly ending: Ending;
  readonly exitCode: number | null;
  /** Null when the output gave none. */
  readonly counts: TestCounts | null;
  readonly failing: readonly string[];
  /** Why the exit code proves nothing, if so. */
  readonly masked: string | null;
  /** Files that changed while the gate ran, other than by-products. */
  readonly changedDuring: readonly string[];
  /** The path of the log. */
  readonly log: string;
  readonly startedAt: string;
  readonly durationMs: number;
}

export interface ReceiptVerdict {
  /** Only `passed` verifies. `failed` and `timeout` are the code's fault; the rest prove nothing either way. */
  readonly kind: 'passed' | 'failed' | 'timeout' | 'aborted' | 'masked' | 'no-tests' | 'stale';
  /** A sentence for a person. */
  readonly reason: string;
}

export function describeCounts(counts: TestCounts | null): string {
  if (!counts) return 'test count unknown';
  const { passed, failed, skipped } = counts;
  return [`${passed} passed`, failed && `${failed} failed`, skipped && `${skipped} skipped`].filter(Boolean).join(', ');
}

/** It was sent SIGKILL or SIGTERM from outside, as when memory runs out, and so gave no verdict of its own. */
export const wasKilled = ({ exitCode }: Receipt): boolean => exitCode === 137 || exitCode === 143;

/** What a receipt proves about its own tree. */
export function judgeReceipt({
  ending,
  exitCode,
  counts,
  failing,
  masked,
  changedDuring,
  durationMs,
}: Receipt): ReceiptVerdict {
  const names = failing.length > 0 ? `: ${listNames(failing)}` : '';
  if (ending === 'aborted') return { kind: 'aborted', reason: 'The gate was stopped before it finished.' };
  if (ending === 'timeout')
    return { kind: 'timeout', reason: `The gate timed out after ${Math.round(durationMs / 1000)} s.` };
  if (exitCode !== 0) {
    return {
      kind: 'failed',
      reason: `The gate failed with exit code ${exitCode} (${describeCounts(counts)})${names}.`,
    };
  }
  if (counts?.failed || failing.length > 0) {
    return { kind: 'failed', reason: `Tests failed although the gate exited 0, so its exit code is masked${names}.` };
  }
  if (masked) return { kind: 'masked', reason: `The gate proves nothing, since its exit code is masked: ${masked}.` };
  if (changedDuring.length > 0) {
    const reason = `Files changed while the gate ran: ${listNames(changedDuring)}. If it writes them itself, have git ignore them.`;
    return { kind: 'stale', reason };
  }
  if (counts?.passed === 0) {
    const why = counts.skipped > 0 ? `: all ${counts.skipped} were skipped` : '';
    return { kind: 'no-tests', reason: `The gate ran zero tests${why}.` };
  }
  return { kind: 'passed', reason: `The gate passed (${describeCounts(counts)}).` };
}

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

interface Blame {
  /** `unclear`: the base failed too, and the output does not show whether in the same way. */
  readonly kind: 'newly-broken' | 'already-failing' | 'unclear';
  /** The tests that the work broke, or else those that were failing already. */
  readonly tests: readonly string[];
  readonly reason: string;
}

const failed = ({ exitCode, failing }: Receipt): boolean => exitCode !== 0 || failing.length > 0;

/** Two tests may share a name, so each failure at the base excuses one. */
function newFailures(now: readonly string[], before: readonly string[]): string[] {
  const left = [...before];
  return now.filter((name) => !left.includes(name) || left.splice(left.indexOf(name), 1).length === 0);
}

/** Whose fault a failed gate is, given the same gate's receipt on the base. */
export function compareWithBase(receipt: Receipt, base: Receipt): Blame {
  const broke = (tests: readonly string[]): Blame => ({
    kind: 'newly-broken',
    tests,
    reason: tests.length > 0 ? `Newly failing: ${listNames(tests)}.` : 'The gate did not fail this way at base.',
  });
  if (!failed(base)) return broke(receipt.failing);
  if (base.ending !== 'exited' || base.failing.length === 0) {
    return {
      kind: 'unclear',
      tests: [],
      reason: 'The gate was already failing at base, with no test names to compare.',
    };
  }
  const fresh = newFailures(receipt.failing, base.failing);
  if (fresh.length > 0 || receipt.failing.length === 0) return broke(fresh);
  return {
    kind: 'already-failing',
    tests: receipt.failing,
    reason: `Tests already failing at base: ${listNames(receipt.failing)}.`,
  };
}

/** Why fewer tests ran than on the base is worth a person's look. Null if as many ran, or if the base gave no count. */
export function fallingCount(receipt: Receipt, base: Receipt): string | null {
  const ran = ({ counts }: Receipt): number | null => counts && counts.passed + counts.failed;
  const [before, now] = [ran(base), ran(receipt)];
  if (wasKilled(base)) return 'The gate was killed at base, so the test counts could not be compared.';
  if (!before) return null;
  if (now === null) return `The gate ran ${before} tests at base, and now prints no test count.`;
  return now < before ? `The test count fell from ${before} to ${now}.` : null;
}
