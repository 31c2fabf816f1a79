// Programs that only check and build nothing. Under a focus they pass at once, so that the tests get their turn.
import { quoteForShell } from '../../base/text/plain-text.ts';
import type { Shims } from './runner.ts';

const ALWAYS =
  'eslint xo standard semistandard ts-standard oxlint stylelint tsd knip publint ruff flake8 mypy pylint pyright pyflakes pycodestyle golangci-lint staticcheck'.split(
    ' ',
  );

/** These check only with one of the given words. */
const WITH_WORD: Readonly<Record<string, string>> = {
  prettier: '--check|-c|-l|--list-different',
  biome: 'check|ci|lint|format',
  tsc: '--noEmit',
  'vue-tsc': '--noEmit',
  black: '--check',
  isort: '--check|--check-only|-c',
};

/** Patterns for a command's words, written so that JavaScript, Python and bash read them alike. */
export const CHECKS = `^(${[
  ...ALWAYS,
  ...Object.entries(WITH_WORD).map(([program, words]) => `${program}( .*)? (${words})`),
].join('|')})( |$)`;
/** A build may need what such a call writes or prints. */
export const WRITES = ' (--(write|fix|stdin[a-z-]*|version)|-)( |=|$)';

export const CHECKER_SHIMS: Shims = Object.fromEntries(
  [...ALWAYS, ...Object.keys(WITH_WORD)].map((program) => [
    program,
    `checks=${quoteForShell(CHECKS)} writes=${quoteForShell(WRITES)}
[[ -f $OMH_REPORTS/focus.json && "${program} $*" =~ $checks && ! " $*" =~ $writes ]] && exit 0`,
  ]),
);
