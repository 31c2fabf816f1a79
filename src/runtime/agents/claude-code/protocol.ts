import type { PipedProcess } from '../../system/processes/executor.ts';
import { speakJsonLines } from '../../system/processes/json-lines.ts';

export interface ApiUsage {
  readonly input_tokens?: number | null;
  readonly cache_creation_input_tokens?: number | null;
  readonly cache_read_input_tokens?: number | null;
  readonly output_tokens?: number | null;
}

/** Running totals by the model that was asked for. They carry over a resume. */
export type Totals = Readonly<
  Record<
    string,
    {
      readonly inputTokens: number;
      readonly cacheCreationInputTokens: number;
      readonly cacheReadInputTokens: number;
      readonly outputTokens: number;
      readonly costUSD: number;
      readonly costBasis?: string;
    }
  >
>;

export interface Block {
  readonly type: string;
  readonly text?: string;
  readonly tool_use_id: string;
  readonly content?: string | readonly { readonly text?: string }[];
  readonly is_error?: boolean;
}

export interface ApiMessage {
  readonly id: string;
  readonly model: string;
  readonly content: readonly Block[];
  readonly usage: ApiUsage;
}

export type StreamEvent =
  | { readonly type: 'message_start'; readonly message: ApiMessage }
  | { readonly type: 'content_block_delta'; readonly delta: { readonly text?: string } }
  | { readonly type: 'message_delta'; readonly usage: ApiUsage }
  | { readonly type: 'message_stop' };

export interface TurnResult {
  readonly is_error: boolean;
  readonly subtype: string;
  readonly terminal_reason?: string;
  readonly result?: string;
  readonly errors?: readonly string[];
  readonly api_error_status?: number | null;
  readonly modelUsage?: Totals;
  readonly permission_denials?: readonly (ToolUse & { readonly tool_use_id: string })[];
}

export interface ToolUse {
  readonly tool_name: string;
  readonly tool_input: Readonly<Record<string, unknown>>;
}

/** The answer to `initialize`, which calls no model. */
export interface Greeting {
  readonly account: {
    readonly apiProvider?: string;
    readonly apiKeySource?: string;
    readonly tokenSource?: string;
    readonly subscriptionType?: string;
  };
  readonly commands: readonly { readonly name: string; readonly description: string; readonly builtin?: boolean }[];
  readonly models: readonly { readonly value: string; readonly supportedEffortLevels?: readonly string[] }[];
}

export interface Handlers {
  /** By the message's `type`. */
  readonly events: Readonly<Record<string, (message: never) => void>>;
  /** By the control request's `subtype`. */
  readonly questions: Readonly<Record<string, (request: never) => Promise<object>>>;
  unknown(line: string): void;
}

export interface ClaudeLink {
  control<Result>(subtype: string, fields?: object): Promise<Result>;
  say(uuid: string, text: string): void;
}

interface Envelope {
  readonly type: string;
  readonly request_id: string;
  readonly request: { readonly subtype: string };
  readonly response: { readonly request_id: string; readonly response?: unknown; readonly error?: string };
}

/** Claude Code's `stream-json`, with control requests in both directions. */
export function speakStreamJson(child: PipedProcess, { events, questions, unknown }: Handlers): ClaudeLink {
  function answer({ request_id, request }: Envelope): boolean {
    const respond = (fields: object): void =>
      lines.send({ type: 'control_response', response: { request_id, ...fields } });
    const refuse = (): void => respond({ subtype: 'error', error: `omh cannot answer ${request.subtype}.` });
    const answering = questions[request.subtype]?.(request as never);
    if (answering) answering.then((response) => respond({ subtype: 'success', response }), refuse);
    else refuse();
    return Boolean(answering);
  }

  function receive(message: Envelope): boolean {
    if (message.type === 'control_request') return answer(message);
    if (message.type === 'control_response') {
      const { request_id, response, error } = message.response;
      lines.settle(request_id, response, error);
      return true;
    }
    events[message.type]?.(message as never);
    return message.type in events;
  }

  const lines = speakJsonLines(child.stdout, child.stdin, { receive, unknown });
  return {
    control: (subtype, fields) =>
      lines.request((id) => ({ type: 'control_request', request_id: id, request: { subtype, ...fields } })),
    // `client_composed` keeps it text: no slash command is run, and no `@file` is read.
    say: (uuid, content) =>
      lines.send({ type: 'user', uuid, client_composed: true, message: { role: 'user', content } }),
  };
}
