/** The exit codes that users' scripts rely on. */
export const EXIT = { ok: 0, failed: 1, badInput: 2, unverified: 3, waiting: 4 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** A failure that a person can act on. It is printed as cause and fix, never as a stack trace. */
export class OmhError extends Error {
  constructor(
    message: string,
    readonly fix: string,
    readonly exitCode: ExitCode = EXIT.failed,
  ) {
    super(message);
  }
}

/** Bad input, found before anything was started or changed. */
export class InputError extends OmhError {
  constructor(message: string, fix: string) {
    super(message, fix, EXIT.badInput);
  }
}

/** The cause of any thrown value, followed by its fix when it has one. */
export function describeError(error: unknown): string {
  if (error instanceof OmhError) return `${error.message}\n${error.fix}`;
  // Parts of omh load when they are first needed, and an update gives them other names.
  if (errorCode(error) === 'ERR_MODULE_NOT_FOUND' && /module '[^']*\/dist\/chunks\//.test(String(error))) {
    return "omh's files have changed since it started, as after an update. Start it again.";
  }
  return error instanceof Error ? error.message : String(error);
}

/** The system's code for a failed call, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | null)?.code;
}

/** By its text, since the system, git and SQLite each say it in their own way. */
export function isDiskFull(error: unknown): boolean {
  return /ENOSPC|EDQUOT|No space left on device|Disk quota exceeded|Out of diskspace|disk is full/.test(
    describeError(error),
  );
}
