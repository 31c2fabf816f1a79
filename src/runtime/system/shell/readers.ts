import type { SimpleCommand } from './syntax.ts';

/** No argument makes these write a file or run another program. */
const ALWAYS = new Set(
  `: basename cat cd cmp column comm cut df diff dirname du echo egrep false fgrep free grep head hexdump id jq ls md5sum nl
  nproc od paste pgrep printenv ps pwd readlink realpath rev seq sha1sum sha256sum shasum sleep stat strings tac tail tr true type
  uname uptime wc which whoami`.split(/\s+/),
);

const GIT_READERS = new Set(
  `blame cat-file check-ignore count-objects describe diff diff-tree for-each-ref grep log ls-files ls-tree merge-base
  name-rev rev-list rev-parse shortlog show show-ref status version`.split(/\s+/),
);
/** Subcommands that write unless their arguments are exactly these. */
const GIT_LISTINGS = new Map([
  ['branch', /^(?:(?:-[arv]+|--all|--remotes|--show-current|--(?:no-)?merged|--list|--contains \w+)(?: |$))*$/],
  ['tag', /^(?:(?:-l|--list)(?: [^-\s]\S*)?)?$/],
  ['remote', /^(?:-v|get-url \w+)?$/],
  ['stash', /^list$/],
  ['worktree', /^list$/],
  ['reflog', /^(?:-n? ?\d+)?$/],
  ['config', /^(?:--list|-l|(?:--get )?\w+\.[\w.-]+)$/],
]);

type Check = (args: readonly string[]) => boolean;
const without =
  (flag: RegExp): Check =>
  (args) =>
    !args.some((arg) => flag.test(arg));

/** These read, unless an argument says otherwise. Long flags may be abbreviated, so only their starts are matched. */
const DEPENDING = new Map<string, Check>([
  [
    'ast-grep',
    ([first = '', ...rest]) => /^(?:run$|-)/.test(first) && without(/^(?:-\w*[Ui]|--up|--int)/)([first, ...rest]),
  ],
  ['date', (args) => args.every((arg) => /^(?:\+|-u$|-I)/.test(arg))],
  ['docker', ([verb]) => verb === 'ps' || verb === 'images'],
  ['fd', without(/^(?:-\w*[xX]|--exe)/)],
  ['file', without(/^(?:-\w*C|--c)/)],
  ['find', without(/^-(?:delete|exec|ok|fprint|fls)/)],
  ['git', gitReads],
  ['printf', without(/^-v|%[^a-z%]*n/)],
  ['rg', without(/^--(?:pre(?!tty)|hostname-bin)/)],
  ['sed', ([flag, script = '', ...files]) => flag === '-n' && /^[\d,$;p ]+$/.test(script) && without(/^-/)(files)],
  ['sort', without(/^(?:-\w*o|--o|--co)/)],
  // `test -v` evaluates an array subscript, which may hold a command.
  ['test', ([flag = '', ...paths]) => /^-[dfers]$/.test(flag) && paths.length === 1],
  ['tree', without(/^-\w*[oR]/)],
  ['uniq', (args) => args.every((arg) => /^-[cdui]+$/.test(arg))],
]);

function gitReads([first = '', ...rest]: readonly string[]): boolean {
  if (first === '--no-pager') return gitReads(rest);
  if (first === '-C') return gitReads(rest.slice(1));
  if (GIT_READERS.has(first)) return without(/^(?:--ou|--op|--ext|--textc|--filters|-\w*O)/)(rest);
  return GIT_LISTINGS.get(first)?.test(rest.join(' ')) ?? false;
}

/** True only for a command known to change nothing. An unknown program, a path or a variable in front is not one. */
export function onlyReads({ words: [program = '', ...args], expands, evaluates, writes }: SimpleCommand): boolean {
  if (writes || evaluates) return false;
  return ALWAYS.has(program) || (!expands && (DEPENDING.get(program)?.(args) ?? false));
}
