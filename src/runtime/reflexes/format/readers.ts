import { hasRole } from '../../hermes/tools.ts';
import { parseShell } from '../../system/shell/shell-syntax.ts';
import type { ToolCall } from './reflex.ts';

/** No argument makes one of these write. */
const READING_PROGRAMS = new Set(
  'basename cat cut df dirname du echo free grep head id ls nproc pgrep ps pwd stat tail test tr true uname uptime wc which whoami'.split(
    ' ',
  ),
);
/** These read only with such arguments. */
const READING_FORMS: Readonly<Record<string, RegExp>> = {
  git: /^(?:(?:status|log|diff|show|rev-parse|rev-list|ls-files|describe|shortlog|blame)(?: (?!--(?:ou|ext|textc))\S+)*|branch(?: (?:--show-current|--list|-[arv]+))*|stash list|remote(?: -v)?)$/,
  sort: /^(?:-[hnru]+ ?)*$/,
  uniq: /^(?:-c)?$/,
  date: /^(?:-u ?)?(?:\+\S+)?$/,
  docker: /^(?:ps|images)(?: \S+)*$/,
};
const HARMLESS_REDIRECTION = /(?<=\s)(?:2>&1|2?> ?\/dev\/null)(?=[\s;|]|$)/g;
const RUNS_OR_WRITES = /[`>]|[$<]\(|\$\[|<</;

/** Whether the call is known to change nothing. Whatever is not on the lists counts as a write. */
export function isRead({ tool, args }: ToolCall): boolean {
  if (!hasRole(tool, 'shell')) return hasRole(tool, 'read', 'search', 'skillList', 'skillView');
  const text = String(args.command);
  if (RUNS_OR_WRITES.test(text.replace(HARMLESS_REDIRECTION, ''))) return false;
  return parseShell(text).every(
    ({ pipelines, background }) =>
      !background &&
      pipelines.every(({ commands }) => commands.every((each) => each.kind === 'simple' && reads(each.words))),
  );
}

function reads([program = '', ...words]: readonly string[]): boolean {
  // `test -v` evaluates an array subscript, which may hold a command.
  if (READING_PROGRAMS.has(program)) return program !== 'test' || /^-[dfers]$/.test(words[0] ?? '');
  const rest = words.join(' ');
  // The shell could expand these into any flag.
  const mayExpand = /[$\\*?]|\{[^}]*,/.test(rest);
  return !mayExpand && Object.hasOwn(READING_FORMS, program) && READING_FORMS[program]?.test(rest) === true;
}
