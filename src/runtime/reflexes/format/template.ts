import { basename } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { plainLine, quoteForShell } from '../../base/text/plain-text.ts';
import { didYouMean } from '../../base/text/words.ts';
import { hasRole } from '../../hermes/tools.ts';
import { parseShell, simpleCommands } from '../../system/shell/syntax.ts';
import { unwrap } from '../../system/shell/wrappers.ts';
import type { Arguments, Reflex, ToolCall } from './reflex.ts';

/** `{{name}}` or `{{name.field}}`: a look-up, never an expression. */
const SLOT = /\{\{\s*([A-Za-z_]\w*)((?:\.[\w-]+)*)\s*\}\}/g;
const MAX_CHECKED = 4096;
const SLOT_MARK = '\0';
const QUOTED = /'[^']*'|"(?:\\[\s\S]|[^"\\])*"|\\[\s\S]/g;
/** These run an argument, or their input, as code. */
const RUNS_CODE =
  /^(?:(?:ba|z|da|k|fi|c)?sh|eval|source|\.|trap|alias|let|declare|local|export|read|printf|ssh|su|sudo|doas|nohup|xargs|watch|find|g?awk|sed|python[\d.]*|node|deno|bun|perl|ruby|php|psql|mysql|sqlite3)$/;
const SCRIPT = /^[\w./-]+\.(?:sh|py|[cm]?[jt]s|rb|pl|php)$/;

export interface Value {
  readonly text: string;
  readonly fields?: unknown;
  /** A dry run passed over the step that would have made it. */
  readonly unknown?: true;
}

export type Values = ReadonlyMap<string, Value>;

export const slotsIn = (text: string): string[] => Array.from(text.matchAll(SLOT), ([, name = '']) => name);

/** Replaces each slot once. What a value holds is never read as a slot. */
export function fill(template: string, values: Values, wrap: (text: string) => string = String): string {
  return template.replace(SLOT, (slot, name: string, path: string) => {
    const value = values.get(name);
    if (value?.unknown) return wrap(`‹${name}${path}›`);
    const found = path ? path.slice(1).split('.').reduce(ownField, value?.fields) : value?.text;
    if (found === undefined) throw new Error(`${slot} has no value.`);
    return wrap(typeof found === 'string' ? found : JSON.stringify(found));
  });
}

function ownField(holder: unknown, key: string): unknown {
  return holder && typeof holder === 'object' && Object.hasOwn(holder, key) ? (holder as Arguments)[key] : undefined;
}

export function fillCall({ tool, args }: ToolCall, values: Values): ToolCall {
  const fillField = (value: unknown, key: string): unknown => {
    if (Array.isArray(value)) return value.map((item) => fillField(item, key));
    if (value && typeof value === 'object') return fillFields(value as Arguments);
    if (typeof value !== 'string') return value;
    if (hasRole(tool, 'shell') && key === 'command') return fill(value, values, asOperand);
    return fill(value, values, key === 'path' || key === 'workdir' ? asPathPart : String);
  };
  const fillFields = (fields: Arguments): Arguments =>
    Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, fillField(value, key)]));
  return { tool, args: fillFields(args) };
}

function asPathPart(text: string): string {
  if (/(?:^|\/)\.\.(?:\/|$)/.test(text)) throw new Error('A value climbs out of its folder with "..".');
  return text;
}

function asOperand(text: string): string {
  if (text.startsWith('-')) throw new Error('A value starts with "-", and the command would take it for a flag.');
  if (/[\0\n]/.test(text)) throw new Error('A value in a command has more than one line.');
  return quoteForShell(asPathPart(text));
}

/** Why quoting would not keep a value in this command as data, or null when it would. */
export function whyNotData(command: string): string | null {
  const marked = command.replace(SLOT, SLOT_MARK);
  if (marked === command) return null;
  if (marked.length > MAX_CHECKED) return `the command is over ${MAX_CHECKED} characters, too long to check`;
  if (marked.match(QUOTED)?.some((part) => part.includes(SLOT_MARK))) return 'a value stands inside quotes';
  const bare = marked.replace(QUOTED, '_');
  if (/['"`(){}]|\[\[|<<|\$[[\0]/.test(bare) || /\$(?:['(]|\{[^}]*["'])|`/.test(marked)) {
    return 'a value shares the command with a substitution, a group or a here-document';
  }
  if (/(?:^|[\s;&|])\w+\+?=\S*\0/.test(bare.replace(/\b(?=\w+=)(?<=[^\s;&|=]+ +)(?<!\b(?:env|\w+=\S*) +)\w+=/g, ''))) {
    return 'a value is put in a variable';
  }
  for (const { words: written, problem } of simpleCommands(parseShell(marked))) {
    if (problem) return 'the command is not valid shell';
    const inner = unwrap(written);
    const [program = '', first = '', ...rest] = inner;
    const wrappers = written.slice(0, written.length - inner.length);
    if ([...wrappers, program].some((word) => word.includes(SLOT_MARK)) || /^[-$]/.test(program))
      return 'a value could name the program';
    const evaluator = wrappers.find((word) => RUNS_CODE.test(basename(word)));
    if (evaluator) return `${evaluator} could run a value as code`;
    const runsCode = RUNS_CODE.test(basename(program)) && !SCRIPT.test(first);
    const words = [first, ...rest];
    if (runsCode || words.some((word, at) => /^-(?:c|-eval|exec)$/.test(word) && isShellBefore(words, at))) {
      return `${program} could run a value as code`;
    }
  }
  return null;
}

/** As in `docker exec box sh -c …`. */
const isShellBefore = (words: readonly string[], at: number): boolean => RUNS_CODE.test(basename(words[at - 1] ?? ''));

/** The values that a reflex starts with. Throws if one is missing or is not an input. */
export function bindInputs({ name, inputs }: Reflex, given: Arguments): Map<string, Value> {
  const names = Object.keys(inputs);
  const fix = names.length > 0 ? `Give them as NAME=VALUE: ${names.join(', ')}.` : 'It takes none.';
  const stray = Object.keys(given).find((each) => !names.includes(each));
  if (stray !== undefined)
    throw new InputError(`${name} has no input "${plainLine(stray)}".${didYouMean(stray, names)}`, fix);
  return new Map(
    names.map((each) => {
      const value = Object.hasOwn(given, each) ? given[each] : inputs[each];
      if (value === null || value === undefined) throw new InputError(`${name} needs the input "${each}".`, fix);
      return [each, { text: String(value) }];
    }),
  );
}
