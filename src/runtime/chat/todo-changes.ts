import * as z from 'zod';
import type { Todo, TodoItem } from '../base/todo.ts';

const MAX_ITEMS = 60;

/** Models use Hermes's words for these as often as ours. */
const STATES = {
  pending: 'pending',
  active: 'active',
  in_progress: 'active',
  done: 'done',
  completed: 'done',
} as const;
const state = z.enum(Object.keys(STATES) as (keyof typeof STATES)[]).transform((word) => STATES[word]);

const item = z.preprocess(
  (value) => (typeof value === 'string' ? { text: value } : value),
  z.object({
    text: z.string().trim().min(1).max(200),
    state: state.default('pending'),
    phase: z.string().trim().max(60).nullish(),
    depth: z.int().min(0).max(3).default(0),
    blocked_reason: z.string().max(200).nullish(),
  }),
);

const request = z.discriminatedUnion('action', [
  z.object({
    action: z.enum(['init', 'set']),
    title: z.string().max(80).nullish(),
    items: z.array(item).min(1).max(MAX_ITEMS),
  }),
  z.object({
    action: z.literal('update'),
    index: z.int().min(1),
    state,
    blocked_reason: z.string().max(200).nullish(),
  }),
  z.object({ action: z.enum(['advance', 'show', 'clear']) }),
]);

/** Applies one `omh_todo` call. Throws, with words for the model, when the call makes no sense. */
export function changeTodo(todo: Todo | null, args: unknown): Todo | null {
  const parsed = request.safeParse(args);
  if (!parsed.success) throw new Error(z.prettifyError(parsed.error));
  const change = parsed.data;

  if ('items' in change) {
    let phase: string | null = null;
    const items = change.items.map(({ text, state, depth, ...rest }): TodoItem => {
      phase = rest.phase || phase;
      return { text, state, depth, phase, blockedReason: rest.blocked_reason || null };
    });
    return { title: change.title || null, items: withOneActive(items) };
  }
  if (change.action === 'clear') return null;
  if (change.action === 'show') return todo;
  if (!todo) throw new Error('There is no list yet. Call "set" with its items first.');

  const index = 'index' in change ? change.index - 1 : todo.items.findIndex((each) => each.state === 'active');
  const target = todo.items[index];
  if (!target) throw new Error('index' in change ? `The list has ${todo.items.length} items.` : 'No item is active.');
  const next = 'index' in change ? change : { state: 'done' as const, blocked_reason: null };
  const items = todo.items.with(index, { ...target, state: next.state, blockedReason: next.blocked_reason || null });
  return { ...todo, items: withOneActive(items, next.state === 'active' ? index : undefined) };
}

/** Reads the result of Hermes's own `todo` tool. */
export function fromHermesTodo(result: string): Todo | null {
  const { todos } = JSON.parse(result) as { todos: { content: string; status: string }[] };
  const items = todos.map(({ content, status }): TodoItem => {
    const known = status === 'cancelled' ? 'skipped' : STATES[status as keyof typeof STATES];
    return { text: content.slice(0, 200), state: known ?? 'pending', phase: null, depth: 0, blockedReason: null };
  });
  return items.length > 0 ? { title: null, items: withOneActive(items) } : null;
}

/** While work is left, exactly one item is active: the one named, else the first marked so, else the next unblocked. */
function withOneActive(items: readonly TodoItem[], named?: number): TodoItem[] {
  const candidates = [
    named ?? -1,
    items.findIndex(({ state }) => state === 'active'),
    items.findIndex(({ state, blockedReason }) => state === 'pending' && !blockedReason),
    items.findIndex(({ state }) => state === 'pending'),
  ];
  const active = candidates.find((index) => index >= 0);
  return items.map((each, index) => {
    if (index === active) return { ...each, state: 'active' };
    return each.state === 'active' ? { ...each, state: 'pending' } : each;
  });
}
