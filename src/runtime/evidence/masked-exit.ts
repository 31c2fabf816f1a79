import { basename, join } from 'node:path';
import { quoteText } from '../base/text/quote.ts';
import { type ManifestSource, manifestsIn, scriptCall, scriptsOf } from '../system/project/package-scripts.ts';
import {
  parseShell,
  type ShellCommand,
  type ShellScript,
  type Statement,
  simpleCommands,
} from '../system/shell/syntax.ts';
import { ASSIGNMENT, unwrap } from '../system/shell/wrappers.ts';
import { startsTests } from './runners/table.ts';

/** What the shell is set to at one point of a script. */
interface Shell {
  pipefail: boolean;
  errexit: boolean;
  folder: string;
  /** The script, as a message names it. */
  readonly place: string;
  readonly manifestIn: ManifestSource;
  /** Package scripts followed so far, since they may call one another without end. */
  readonly followed: Set<string>;
}

/** A command that does real work, and so can fail. */
interface Check {
  readonly text: string;
  readonly place: string;
  readonly runsTests: boolean;
}

/** Checks, sorted by whether their failure reaches the exit code. */
interface Flow {
  readonly heard: readonly Check[];
  readonly lost: readonly Check[];
}

const NOTHING: Flow = { heard: [], lost: [] };
const CHECKS_NOTHING = /^(?:true|:|echo|printf|tee|sleep|set|export|trap|cd|rm|mkdir|touch|date|kill|cat|tail|head)$/;
/** These look at an earlier failure themselves, as in `x || exit 1` and `code=$?`. */
const HANDLES_FAILURE = /^(?:exit|return|wait \S|.*\$\?)/;

const combine = (flows: readonly Flow[]): Flow => ({
  heard: flows.flatMap(({ heard }) => heard),
  lost: flows.flatMap(({ lost }) => lost),
});
const silence = ({ heard, lost }: Flow): Flow => ({ heard: [], lost: [...lost, ...heard] });

/** `! grep` is a check, but `! npm test` passes when the tests fail. */
const negate = (flow: Flow): Flow => (flow.heard.some(({ runsTests }) => runsTests) ? silence(flow) : flow);

function applyFlags(args: readonly string[], shell: Shell): Shell {
  for (const [at, arg] of args.entries()) {
    if (/^[-+][a-z]*e/.test(arg)) shell.errexit = arg.startsWith('-');
    if (arg === 'pipefail' || arg === 'errexit') shell[arg] = args[at - 1]?.startsWith('-') ?? false;
  }
  return shell;
}

/** The script that `sh -c` or a package manager would run, in a new shell that has no pipefail. */
function innerFlow(words: readonly string[], shell: Shell): Flow | null {
  const fresh = { ...shell, pipefail: false, errexit: false };
  const inline = /(?:^|\/)(?:ba|da|z)?sh$/.test(words[0] ?? '')
    ? words.findIndex((word) => /^-[a-z]*c$/.test(word)) + 1
    : 0;
  if (inline > 0) return scriptFlow(parseShell(words[inline] ?? ''), applyFlags(words.slice(1, inline), fresh));

  const call = scriptCall(words);
  if (!call) return null;
  const folder = join(shell.folder, call.folder);
  const text = scriptsOf(shell.manifestIn(folder)).get(call.name);
  const place = `the ${quoteText(call.name)} script in ${join(folder, 'package.json')}`;
  if (text === undefined || shell.followed.has(place)) return null;
  shell.followed.add(place);
  return scriptFlow(parseShell(text), { ...fresh, folder, place });
}

function simpleFlow(written: readonly string[], shell: Shell): Flow {
  const words = unwrap(written);
  const [program = ':', ...args] = words;
  const check = { text: words.join(' '), place: shell.place, runsTests: startsTests(words) };
  if (program === 'set') applyFlags(args, shell);
  if (program === 'cd') shell.folder = join(shell.folder, args[0] ?? '');
  if (CHECKS_NOTHING.test(basename(program)) || check.text === 'exit 0') return NOTHING;

  const inner = innerFlow(words, shell);
  if (!inner) return { heard: [check], lost: [] };
  // Whatever `npm test` runs is the tests, by any name.
  const claim = (checks: readonly Check[]): Check[] =>
    checks.map((one) => ({ ...one, runsTests: one.runsTests || check.runsTests }));
  if (inner.heard.length === 0) return { heard: [], lost: claim(inner.lost) };
  return { heard: [{ ...check, runsTests: claim(inner.heard).some(({ runsTests }) => runsTests) }], lost: inner.lost };
}

function commandFlow(command: ShellCommand, shell: Shell): Flow {
  if (command.kind === 'simple') return simpleFlow(command.words, shell);
  if (command.kind !== 'compound') return scriptFlow(command.body, { ...shell });
  const branches = combine(command.body.map((statement) => statementFlow(statement, { ...shell })));
  // A condition counts only if some branch can fail, or leaves before a later failure.
  const decides =
    branches.heard.length > 0 ||
    command.body.some(onlyAssigns) ||
    simpleCommands(command.body).some(({ words }) => words[0] === 'exit');
  return decides ? branches : combine([silence(scriptFlow(command.condition, { ...shell })), branches]);
}

const isAssignment = (command: ShellCommand): boolean =>
  command.kind === 'simple' && command.words.length > 0 && command.words.every((word) => ASSIGNMENT.test(word));
const onlyAssigns = ({ pipelines }: Statement): boolean =>
  pipelines.every(({ commands }) => commands.every(isAssignment));

const keepsExitCode = (statement: Statement): boolean =>
  statement.pipelines.some(
    ({ after, commands: [first] }) =>
      first?.kind === 'simple' &&
      isAssignment(first) &&
      (after !== null || /=\$\{?(?:\?|PIPESTATUS)/.test(first.words.join(' '))),
  );

function statementFlow({ pipelines }: Statement, shell: Shell): Flow {
  const heard: Check[][] = [];
  const lost: Check[][] = [];
  for (const { after, negated, commands } of pipelines) {
    const flows = commands.map((command) => commandFlow(command, shell));
    const plain = combine(flows.map((one, at) => (shell.pipefail || at === flows.length - 1 ? one : silence(one))));
    const piped = negated ? negate(plain) : plain;
    // `x || failed=1` keeps the failure for later.
    const swallows = after === '||' && piped.heard.length === 0 && !commands.some(isAssignment);
    if (swallows) lost.push(heard.splice(0).flat());
    heard.push([...piped.heard]);
    lost.push([...piped.lost]);
  }
  return { heard: heard.flat(), lost: lost.flat() };
}

function scriptFlow(script: ShellScript, shell: Shell): Flow {
  const steps = script.map((statement) => ({
    statement,
    flow: statementFlow(statement, shell),
    errexit: shell.errexit,
  }));
  const handles = (step: (typeof steps)[number]): boolean =>
    step.flow.heard.some(({ text }) => HANDLES_FAILURE.test(text)) || keepsExitCode(step.statement);
  const lastHandler = steps.findLastIndex(handles);
  return combine(
    steps.map(({ statement, flow, errexit }, at) => {
      const heard = at <= lastHandler || (!statement.background && (errexit || at === steps.length - 1));
      return heard ? flow : silence(flow);
    }),
  );
}

/**
 * Why this gate would exit 0 although its check failed, or null. That is so when a test runner's failure is lost, or
 * when nothing is left that can fail. `root` holds the package scripts that the gate calls.
 */
export function findMaskedExit(command: string, root: string): string | null {
  const { heard, lost } = scriptFlow(parseShell(command), {
    pipefail: true,
    errexit: false,
    folder: '.',
    place: quoteText(command),
    manifestIn: manifestsIn(root),
    followed: new Set(),
  });
  const hidden = lost.find(({ runsTests }) => runsTests) ?? (heard.length === 0 ? lost.at(-1) : undefined);
  return hidden ? `${hidden.place} exits 0 even when ${quoteText(hidden.text)} fails` : null;
}
