import { describeError, OmhError } from '../../base/errors.ts';
import type { Change } from '../../hermes/change.ts';

export interface Finding {
  readonly status: 'ok' | 'warn' | 'fail';
  readonly detail: string;
  readonly fix: string | null;
  /** What `--fix` does. It touches only what is omh's own, and loses nothing. */
  readonly mend?: readonly Change[];
}

export const ok = (detail: string): Finding => ({ status: 'ok', detail, fix: null });
export const warn = (detail: string, fix: string): Finding => ({ status: 'warn', detail, fix });
export const fail = (detail: string, fix: string): Finding => ({ status: 'fail', detail, fix });

export function mendable(status: 'warn' | 'fail', detail: string, mend: readonly Change[]): Finding {
  return { status, detail, fix: `Run \`omh doctor --fix\` to ${mend.map(({ what }) => what).join(' and ')}.`, mend };
}

export const REINSTALL = 'Install omh again; in a checkout, run `npm ci`.';

/** What a check throws is its failure. */
export function findingOf(error: unknown): Finding {
  if (error instanceof OmhError) return fail(error.message, error.fix);
  const cause = describeError(error).split('\n')[0] ?? '';
  return fail(cause, /^E(ACCES|PERM|ROFS|NOSPC)/.test(cause) ? 'Check free space and permissions there.' : REINSTALL);
}
