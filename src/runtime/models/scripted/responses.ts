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

interface Item {
  readonly type?: string;
  readonly role?: string;
  readonly content?: Content;
  readonly output?: Content;
}

interface ResponsesBody {
  readonly instructions?: string;
  readonly input: Item[];
  readonly tools?: { type: string; name?: string }[];
  readonly reasoning?: { effort?: string };
}

/** These take free text, where other tools take JSON. */
const FREE_TEXT_TOOLS = ['apply_patch', 'exec'];

/** OpenAI's Responses API, which Codex speaks. */
export const responses: WireFormat = {
  path: '/responses',

  read(body) {
    const { instructions = '', input, tools = [], reasoning } = body as unknown as ResponsesBody;
    const asides = input.filter(({ role }) => role === 'system' || role === 'developer');
    const messages = input.flatMap(readItem);
    return {
      effort: reasoning?.effort ?? null,
      system: [instructions, ...asides.map(({ content }) => textOf(content))].join('\n'),
      // One reply is several items: its text, then each call.
      messages: messages.filter(({ role }, at) => role !== 'assistant' || messages[at - 1]?.role !== 'assistant'),
      tools: tools.map(({ type, name }) => name ?? type),
    };
  },

  write({ text, tools, model, usage: { input, cached, output } }, body) {
    const message = { type: 'message', role: 'assistant', id: `msg_${randomUUID()}` };
    const said = text ? [{ ...message, content: [{ type: 'output_text', text }] }] : [];
    const calls = tools.map(({ name, args }) => ({
      call_id: `call_${randomUUID()}`,
      name,
      ...(FREE_TEXT_TOOLS.includes(name)
        ? { type: 'custom_tool_call', input: args }
        : { type: 'function_call', arguments: argumentsOf(args) }),
    }));
    const items = [...said, ...calls];
    const usage = {
      input_tokens: input + cached,
      input_tokens_details: { cached_tokens: cached },
      output_tokens: output,
      output_tokens_details: { reasoning_tokens: Math.floor(output / 2) },
      total_tokens: input + cached + output,
    };
    const response = { id: `resp_${randomUUID()}`, model, status: 'completed', output: items, usage };
    if (!body.stream) return { json: response };
    return {
      headers: { 'openai-model': model },
      events: [
        namedEvent('response.created', { response: { id: response.id } }),
        ...(text ? [namedEvent('response.output_item.added', { item: { ...message, content: [] } })] : []),
        ...deltasOf(text).map((delta) => namedEvent('response.output_text.delta', { item_id: message.id, delta })),
        ...items.map((item) => namedEvent('response.output_item.done', { item })),
        namedEvent('response.completed', { response }),
      ],
    };
  },
};

function readItem({ type = 'message', role, content, output }: Item): WireMessage[] {
  if (type.endsWith('_call_output')) return [{ role: 'tool', text: textOf(output) }];
  if (type.endsWith('_call')) return [{ role: 'assistant', text: '' }];
  return role === 'user' || role === 'assistant' ? [{ role, text: textOf(content) }] : [];
}
