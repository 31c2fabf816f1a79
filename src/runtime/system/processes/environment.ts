export type Variables = Readonly<Record<string, string>>;

/** What the program that started omh set for its own purposes, and that would mislead a lane's tools. */
const HOST_VARIABLE = new RegExp(
  `^(?:${[
    'NODE_ENV|NODE_CHANNEL_\\w+|NODE_UNIQUE_ID',
    'CLAUDECODE|CLAUDE_CODE_(?:ENTRYPOINT|SSE_PORT|SESSION_ID)|CODEX_(?:SANDBOX\\w*|THREAD_ID)',
    'TERMINAL_CWD|HERMES_(?:SESSION_\\w+|INTERACTIVE|YOLO_MODE|EXEC_ASK|GATEWAY_SESSION|TUI\\w*)',
    'OMH_(?:CHANNEL|CALLING_CHAT|LANE_FD|PORT)',
    // These would point git at the user's own checkout, as they do inside a hook.
    'GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|PREFIX)',
    'GIT_(?:QUARANTINE_PATH|\\w+_PATHSPECS)',
    // Under these a test runner takes itself for another runner's worker, and may run nothing.
    'NODE_TEST_\\w+|NODE_V8_COVERAGE|VITEST\\w*|TINYPOOL\\w*|JEST_WORKER_ID|PYTEST_(?:CURRENT_TEST|XDIST_WORKER\\w*)',
    // In a shared folder, cargo takes another worktree's test binary for this one's.
    'CARGO_(?:BUILD_)?(?:TARGET|BUILD)_DIR',
    'MAKEFLAGS|MAKELEVEL|MFLAGS',
    'npm_(?:package_\\w+|lifecycle_\\w+|command|config_(?:local_prefix|loglevel))|INIT_CWD|PWD|OLDPWD',
    'FORCE_COLOR|CLICOLOR_FORCE',
  ].join('|')})$`,
);

/** The user's environment without the host's variables, plus `extra`. */
export function cleanEnvironment(extra: Variables = {}): Record<string, string> {
  const environment: Record<string, string> = {};
  for (const [name, value] of Object.entries(process.env)) {
    if (value !== undefined && !HOST_VARIABLE.test(name)) environment[name] = value;
  }
  return Object.assign(environment, extra);
}
