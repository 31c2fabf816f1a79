import { randomUUID } from 'node:crypto';
import {
  argumentsOf,
  type Content,
  deltasOf,
  namedEvent,
  textOf,
  type WireFormat,
  type WireMessage,
} from './script.ts';

interface Message {
  readonly role: 'user' | 'assistant' | 'system';
  readonly content: string | { type: string; text?: string; content?: Content }[];
}

interface MessagesBody {
  readonly system?: Content;
  readonly messages: Message[];
  readonly tools?: { name: string }[];
  readonly output_config?: { effort?: string };
}

/** Anthropic's Messages API, which Claude Code speaks. */
export const anthropicMessages: WireFormat = {
  path: '/v1/messages',

  read(body) {
    const { system, messages, tools = [], output_config } = body as unknown as MessagesBody;
    const asides = messages.filter(({ role }) => role === 'system').map(({ content }) => content);
    return {
      effort: output_config?.effort ?? null,
      system: [system, ...asides].map(textOf).join('\n'),
      messages: messages.flatMap(readMessage),
      tools: tools.map(({ name }) => name),
    };
  },

  write({ text, tools, model, usage: { input, cached, output } }, body) {
    const usage = { input_tokens: input, cache_read_input_tokens: cached, cache_creation_input_tokens: 0 };
    const message = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model };
    const stop_reason = tools.length > 0 ? 'tool_use' : 'end_turn';
    const calls = tools.map(({ name, args }) => ({ type: 'tool_use', id: `toolu_${randomUUID()}`, name, input: args }));
    if (!body.stream) {
      const content = [...(text ? [{ type: 'text', text }] : []), ...calls];
      return { json: { ...message, content, stop_reason, usage: { ...usage, output_tokens: output } } };
    }
    const said = deltasOf(text).map((part) => ({ type: 'text_delta', text: part }));
    const blocks = [
      ...(text ? [{ start: { type: 'text', text: '' }, deltas: said }] : []),
      ...calls.map((call) => ({
        start: { ...call, input: {} },
        deltas: [{ type: 'input_json_delta', partial_json: argumentsOf(call.input) }],
      })),
    ];
    return {
      events: [
        namedEvent('message_start', { message: { ...message, content: [], usage: { ...usage, output_tokens: 1 } } }),
        ...blocks.flatMap(({ start, deltas }, index) => [
          namedEvent('content_block_start', { index, content_block: start }),
          ...deltas.map((delta) => namedEvent('content_block_delta', { index, delta })),
          namedEvent('content_block_stop', { index }),
        ]),
        namedEvent('message_delta', { delta: { stop_reason }, usage: { output_tokens: output } }),
        namedEvent('message_stop'),
      ],
    };
  },
};

/** Tool results come as blocks of a user message. */
function readMessage({ role, content }: Message): WireMessage[] {
  if (role === 'system') return [];
  if (typeof content === 'string') return [{ role, text: content }];
  const results = content.filter(({ type }) => type === 'tool_result');
  const texts = content.filter(({ type }) => type === 'text');
  return [
    ...results.map((block) => ({ role: 'tool' as const, text: textOf(block.content) })),
    ...(texts.length > 0 || results.length === 0 ? [{ role, text: textOf(texts) }] : []),
  ];
}
