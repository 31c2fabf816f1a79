import { sha256 } from '../../base/digest.ts';
import { InputError } from '../../base/errors.ts';
import { isJson } from '../graph/answer-text.ts';
import type { NodeResult } from '../graph/expander.ts';

const KEY_LENGTH = 40;
const LIST_FIX = 'Have it print a JSON array, or one item a line.';

/** What an agent that lists must answer. */
export const LIST_SCHEMA = { type: 'object', properties: { items: { type: 'array' } }, required: ['items'] };

export interface Keyed {
  /** Safe in an id and in a file name. */
  readonly key: string;
  readonly item: unknown;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A lister's items: a JSON array, `{"items": […]}`, or lines. A model's prose is never taken for lines. */
export function listedBy(id: string, { output, value, model }: NodeResult): unknown[] {
  const text = output.trim();
  const data: unknown = value ?? (isJson(text) ? JSON.parse(text) : undefined);
  const list = isRecord(data) ? data.items : data;
  if (Array.isArray(list)) return list;
  const lines = text.split(/\r?\n|\0/).filter((line) => line.trim());
  const looksLikeJson = /^(?:\{\s*"|\[\s*(?:["{]|$))/.test(text);
  if (model !== null || (looksLikeJson && !lines.every(isJson))) throw new InputError(`${id} gave no list.`, LIST_FIX);
  return lines.map((line) => (looksLikeJson ? JSON.parse(line) : line.trim()));
}

/** Keys that depend on the set of items and never on their order: equal items are one, and every collider is marked. */
export function keyItems(items: readonly unknown[], field?: string): Keyed[] {
  const distinct = new Map(items.map((item) => [JSON.stringify(item, sortingKeys), item]));
  const named = Array.from(distinct, ([json, item]) => {
    const hash = sha256(json);
    return { item, hash, slug: slugOf(nameOf(item, field)) || hash.slice(0, 8) };
  });
  // Letter case does not tell files apart everywhere.
  const uses = new Map<string, number>();
  for (const { slug } of named) uses.set(slug.toLowerCase(), (uses.get(slug.toLowerCase()) ?? 0) + 1);
  return named
    .map(({ item, hash, slug }) => ({
      item,
      key: uses.get(slug.toLowerCase()) === 1 ? slug : `${slug}-${hash.slice(0, 6)}`,
    }))
    .sort((a, b) => (a.key < b.key ? -1 : 1));
}

function sortingKeys(_key: string, value: unknown): unknown {
  return isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

function nameOf(item: unknown, field: string | undefined): string {
  if (field === undefined) return typeof item === 'object' ? '' : String(item);
  if (isRecord(item) && Object.hasOwn(item, field)) return typeof item[field] === 'object' ? '' : String(item[field]);
  throw new InputError(`the item ${JSON.stringify(item).slice(0, 200)} has no field "${field}".`, 'Correct `key`.');
}

/** The end of a long name is kept, as that is where paths differ. */
function slugOf(name: string): string {
  const words = name.normalize().replace(/[^\p{L}\p{M}\p{N}_]+/gu, '-');
  return [...words].slice(-KEY_LENGTH).join('').replace(/^-|-$/g, '');
}
