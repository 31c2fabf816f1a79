import { resolve } from 'node:path';
import { quoteWord } from '../base/text/plain-text.ts';
import { hasRole, isOmhTool, roleOf } from '../hermes/tools.ts';
import { commandsInCode } from '../system/shell/in-code.ts';

/** A tool call as the guards see it. */
export interface GuardedCall {
  readonly name: string;
  readonly args: Readonly<Record<string, unknown>>;
  /** The shell text that it runs, in whatever tool. */
  readonly commands: readonly string[];
  /** For a tool that omh does not know: each text in its arguments, since any of them may be a command. */
  readonly mayRun?: readonly string[];
  /** The call before it in the same batch, which has not run yet. */
  readonly follows?: string | undefined;
  readonly cwd: string;
  readonly session: string;
  /** The Python of the Hermes that made the call, when it is known. */
  readonly python?: string;
}

type HermesCall = Omit<GuardedCall, 'commands'>;

/** The calls that one of Hermes's amounts to, seen through `tool_call`, each with the commands that it runs. */
export function readHermesCalls(call: HermesCall): GuardedCall[] {
  const inner = hasRole(call.name, 'dispatch') ? dispatched(call.args) : [];
  if (inner.length === 0) return [withCommands(call)];
  return inner.flatMap((each, at) =>
    readHermesCalls({ ...call, ...each, follows: inner[at - 1]?.name ?? call.follows }),
  );
}

/** A release takes one call or a list of them, and either as JSON text. Whatever any release would run is here. */
function dispatched(args: HermesCall['args']): Pick<HermesCall, 'name' | 'args'>[] {
  return [args, parsed(args.calls)].flat().flatMap((entry) => {
    const { name, arguments: inner } = asObject(entry);
    return typeof name === 'string' ? [{ name: name.trim(), args: asObject(inner) }] : [];
  });
}

function withCommands(call: HermesCall): GuardedCall {
  const { name, args, cwd } = call;
  const role = roleOf(name);
  if (role === 'shell') {
    return { ...call, commands: [String(args.command ?? '')], cwd: resolve(cwd, String(args.workdir ?? '')) };
  }
  if (role === 'code' || role === 'pageCode') return { ...call, commands: commandsInCode(String(args.code ?? '')) };
  // A terminal takes a carriage return for Enter.
  if (role === 'process' && typeof args.data === 'string')
    return { ...call, commands: [args.data.replaceAll('\r', '\n')] };
  if ((role !== null && role !== 'dispatch') || isOmhTool(name)) return { ...call, commands: [] };
  const folder = [args.workdir, args.cwd].find((each) => typeof each === 'string') ?? '';
  return { ...call, commands: [], mayRun: textsIn(args), cwd: resolve(cwd, folder) };
}

/** Each string as shell and as code, and each list of strings as a command's words, with any program beside it. */
function textsIn(value: unknown): string[] {
  const inner = parsed(value);
  if (typeof inner === 'string') return [inner.replaceAll('\r', '\n'), ...commandsInCode(inner)];
  if (inner === null || typeof inner !== 'object') return [];
  const parts = Object.values(inner);
  const isText = (part: unknown): part is string => typeof part === 'string';
  const lines = parts.flatMap((part) =>
    Array.isArray(part) && part.every(isText) ? [part.map(quoteWord).join(' ')] : [],
  );
  const programs = ['', ...parts.filter(isText).filter((part) => /^\S+$/.test(part))];
  return [...parts.flatMap(textsIn), ...lines.flatMap((line) => programs.map((program) => `${program} ${line}`))];
}

/** What a string holds, if that is a JSON object or list. Otherwise the value as it is. */
function parsed(value: unknown): unknown {
  try {
    return typeof value === 'string' && /^\s*[[{]/.test(value) ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

function asObject(value: unknown): Record<string, unknown> {
  const inner = parsed(value);
  return typeof inner === 'object' ? { ...inner } : {};
}
