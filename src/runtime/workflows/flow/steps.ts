import * as z from 'zod';
import type { PastResult } from '../../engine/graph/expander.ts';
import type { AgentNode, AskNode, GraphNode } from '../../engine/graph/node.ts';
import { judgeReceipt } from '../../evidence/receipt.ts';
import type { Flow, Steps } from './workflow.ts';

export type Role = Omit<AgentNode, 'kind' | 'schema'>;

/** An agent's result. Its answer is null when it failed, or never gave one that fits. */
export type Reply<Answer> = PastResult & { readonly answer: Answer | null };

/** Ends a workflow as failed. The report says how far it came. */
export class Halt extends Error {
  constructor(
    reason: string,
    readonly report = '',
  ) {
    super(reason);
  }
}

/** Adds nodes, which run side by side unless `needs` orders them. */
export function* together<const Nodes extends readonly GraphNode[]>(
  nodes: Nodes,
): Steps<{ -readonly [Index in keyof Nodes]: PastResult }> {
  const results = nodes.length > 0 ? yield { nodes } : [];
  return results as { -readonly [Index in keyof Nodes]: PastResult };
}

/** Independent agents, each of which answers in this shape. */
export function* consultAll<Answer>(roles: readonly Role[], shape: z.ZodType<Answer>): Steps<Reply<Answer>[]> {
  const { $schema, ...schema } = z.toJSONSchema(shape, { io: 'input' });
  const results = yield* together(roles.map((role): AgentNode => ({ kind: 'agent', ...role, schema })));
  return results.map((result) => {
    const parsed = result.status === 'succeeded' ? shape.safeParse(result.value) : null;
    return { ...result, answer: parsed?.success ? parsed.data : null };
  });
}

/** One agent, without whose answer the workflow cannot go on. `soFar` is the report if it fails. */
export function* consult<Answer>(
  role: Role,
  shape: z.ZodType<Answer>,
  soFar = '',
): Steps<PastResult & { answer: Answer }> {
  const [reply] = yield* consultAll([role], shape);
  if (!reply?.answer) throw new Halt(whyNoAnswer(reply ?? { id: role.id, error: null }), soFar);
  return { ...reply, answer: reply.answer };
}

export function whyNoAnswer({ id, error }: Pick<PastResult, 'id' | 'error'>): string {
  return `${id} gave no usable answer${error ? `: ${error}` : ''}`;
}

/** Waits for a person. */
export function* ask(node: Omit<AskNode, 'kind'>): Steps<string> {
  const [{ id, status, output }] = yield* together([{ kind: 'ask', ...node }]);
  if (status !== 'succeeded') throw new Halt(`${id} was not answered`);
  return output.trim();
}

export function meansDone(answer: string): boolean {
  return /^(?:done|stop|end|finish(?:ed)?|enough|that'?s (?:all|it|enough)|끝|그만|완료|종료|됐어요?)[.!]*$/i.test(
    answer,
  );
}

/** Whether omh saw this node's gate pass. Exit code 0 is not enough: no tests may have run. */
export function passed({ status, receipt }: PastResult): boolean {
  return status === 'succeeded' && receipt !== null && judgeReceipt(receipt).kind === 'passed';
}

export function gateVerdict({ receipt, error }: PastResult): string {
  return error ?? (receipt ? judgeReceipt(receipt).reason : 'No gate ran.');
}

export function requireGate(gate: Flow['gate'] | undefined): string {
  if (gate) return gate;
  throw new Halt('it needs a gate, and none was found. Give one with --gate COMMAND.');
}
