import { randomUUID } from 'node:crypto';
import { argumentsOf, type Content, deltasOf, textOf, type WireFormat, type WireMessage } from './script.ts';

interface ChatBody {
  readonly messages: { role: string; content: Content }[];
  readonly tools?: { function: { name: string } }[];
  readonly reasoning_effort?: string;
  readonly reasoning?: { effort?: string };
}

/** The OpenAI chat format, which Hermes speaks to a custom endpoint. */
export const chatCompletions: WireFormat = {
  path: '/chat/completions',

  read(body) {
    const { messages, tools = [], reasoning_effort, reasoning } = body as unknown as ChatBody;
    const texts = messages.map(({ role, content }) => ({ role, text: textOf(content) }));
    const isSystem = ({ role }: { role: string }): boolean => role === 'system' || role === 'developer';
    return {
      effort: reasoning_effort ?? reasoning?.effort ?? null,
      system: texts
        .filter(isSystem)
        .map(({ text }) => text)
        .join('\n'),
      messages: texts.filter((message) => !isSystem(message)) as WireMessage[],
      tools: tools.map((tool) => tool.function.name),
    };
  },

  write({ text, tools, model, usage: { input, cached, output } }, body) {
    const head = { id: `chatcmpl-${randomUUID()}`, created: Math.floor(Date.now() / 1000), model };
    const calls = tools.map(({ name, args }, index) => ({
      index,
      id: `call_${randomUUID().slice(0, 18)}`, // Hermes drops a call whose id it has seen in the session.
      type: 'function',
      function: { name, arguments: argumentsOf(args) },
    }));
    const toolCalls = calls.length > 0 ? { tool_calls: calls } : {};
    const finish_reason = calls.length > 0 ? 'tool_calls' : 'stop';
    const usage = {
      prompt_tokens: input + cached,
      prompt_tokens_details: { cached_tokens: cached },
      completion_tokens: output,
      total_tokens: input + cached + output,
    };
    if (!body.stream) {
      const message = { role: 'assistant', content: text || null, ...toolCalls };
      return { json: { ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage } };
    }
    const chunk = (rest: object): string =>
      `data: ${JSON.stringify({ ...head, object: 'chat.completion.chunk', ...rest })}`;
    const delta = (change: object, finish: string | null = null): string =>
      chunk({ choices: [{ index: 0, delta: change, finish_reason: finish }] });
    return {
      events: [
        delta({ role: 'assistant' }),
        ...deltasOf(text).map((content) => delta({ content })),
        delta(toolCalls),
        delta({}, finish_reason),
        chunk({ choices: [], usage }),
        'data: [DONE]',
      ],
    };
  },
};
