import type { Usage } from '../../base/usage.ts';
import { hasRole, type ToolRole, toolNames } from '../../hermes/tools.ts';

export interface WireMessage {
  readonly role: 'user' | 'assistant' | 'tool';
  readonly text: string;
}

/** A model request, read the same from every wire format. */
export interface ModelRequest {
  readonly path: string;
  readonly model: string;
  readonly effort: string | null;
  readonly system: string;
  readonly messages: readonly WireMessage[];
  readonly tools: readonly string[];
  /** The latest user message. */
  readonly prompt: string;
  /** How many times the model has replied since `prompt`. */
  readonly step: number;
  /** Tool results since `prompt`. */
  readonly results: readonly string[];
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly body: Readonly<Record<string, unknown>>;
}

export interface Answer {
  readonly text?: string;
  readonly tools?: readonly { readonly name: string; readonly args: unknown }[];
  readonly usage?: Usage;
  /** Answer as another model than the one asked for. */
  readonly model?: string;
}

/** An answer whose connection drops part of the way through its stream. */
export interface CutAnswer extends Answer {
  /** The share of the stream that is sent, from 0 to 1. */
  readonly cutAt: number;
}

export interface Refusal {
  readonly status: number;
  readonly message: string;
  readonly code?: string;
  /** More fields of the error object, such as `resets_at`. */
  readonly fields?: Readonly<Record<string, unknown>>;
  readonly headers?: Readonly<Record<string, string>>;
}

/** Decides each reply from the request alone. To be slow, or to hang, return a promise. */
export type Script = (request: ModelRequest) => Answer | CutAnswer | Refusal | Promise<Answer | CutAnswer | Refusal>;

/** How one API's requests are read and its replies written. */
export interface WireFormat {
  /** The end of the request path. */
  readonly path: string;
  read(body: Record<string, unknown>): Pick<ModelRequest, 'effort' | 'system' | 'messages' | 'tools'>;
  /** Server-sent events when the request asked for a stream, otherwise one JSON value. */
  write(
    answer: Required<Answer>,
    body: Record<string, unknown>,
  ): { readonly events: string[]; readonly headers?: object } | { readonly json: unknown };
}

/** Content as every format has it: a string, or a list of parts. */
export type Content = string | readonly { readonly text?: string }[] | null | undefined;

export function textOf(content: Content): string {
  return typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('\n');
}

/** A reply is streamed line by line. */
export function deltasOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** A string is sent as it is, so that a script can send malformed arguments. */
export function argumentsOf(args: unknown): string {
  return typeof args === 'string' ? args : JSON.stringify(args);
}

export function namedEvent(type: string, fields: object = {}): string {
  return `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}`;
}

type Call = NonNullable<Answer['tools']>[number];

/** A call of one of Hermes's tools, or omh's, by the name that this request offers, or else through the menu. */
export function callOffered({ tools }: ModelRequest, tool: ToolRole | `omh_${string}`, args: object): Call {
  const names = tool.startsWith('omh_') ? [tool] : toolNames(tool as ToolRole);
  const offered = names.find((name) => tools.includes(name));
  const name = offered ?? names.at(-1) ?? tool;
  const menu = offered ? undefined : tools.find((each) => hasRole(each, 'dispatch'));
  return menu ? { name: menu, args: { name, arguments: args } } : { name, args };
}
