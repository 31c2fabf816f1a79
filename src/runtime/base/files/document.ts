import type { z } from 'zod';
import { InputError } from '../errors.ts';
import { didYouMean } from '../text/words.ts';

/** The deepest nesting accepted in a file that people write. */
export const MAX_DEPTH = 64;

export type FieldPath = readonly PropertyKey[];

/** A parsed JSON or YAML file that still knows where each field stood. */
export interface SourceDocument {
  readonly name: string;
  readonly text: string;
  readonly value: unknown;
  /** Where the field starts in `text`, or else its nearest parent. */
  offsetOf(path: FieldPath): number;
}

/** `file:line:column`. */
export function placeAt(name: string, text: string, offset: number): string {
  const before = text.slice(0, offset);
  return `${name}:${before.split('\n').length}:${offset - before.lastIndexOf('\n')}`;
}

/** A syntax error, with its likely cause where that cannot be seen: what a chat or a web page adds to pasted text. */
export function syntaxError(name: string, text: string, offset: number, problem: string, fix: string): InputError {
  const hidden = /[\u00a0\u3000\u200b]/.exec(text);
  if (!text.trim()) return new InputError(`${name} is empty.`, 'Fill it in, or delete it.');
  if (text.trimStart().startsWith('```')) {
    return new InputError(`${name}:1:1: starts with a Markdown fence.`, 'Remove the lines of ``` around the text.');
  }
  const hint = hidden
    ? ` ${placeAt(name, text, hidden.index)} holds a no-break or invisible space; type a plain one.`
    : '';
  return new InputError(`${placeAt(name, text, offset)}: ${problem}`, fix + hint);
}

/** An error that names the file, line and field. */
export function fieldError(document: SourceDocument, path: FieldPath, problem: string, fix: string): InputError {
  const field = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
  const place = placeAt(document.name, document.text, document.offsetOf(path));
  return new InputError(`${place}: ${field ? `${field.replace(/^\./, '')}: ` : ''}${problem}`, fix);
}

/** The document's value in the schema's shape. The first mismatch is thrown, an unknown key with a suggestion. */
export function validate<T>(document: SourceDocument, schema: z.ZodType<T>): T {
  const known = new Map<string, string[]>();
  const result = schema.safeParse(document.value, {
    error(issue) {
      if (issue.code === 'invalid_type' && issue.input === undefined) return 'is missing';
      if (issue.code === 'unrecognized_keys') {
        const shape = Object.keys((issue.inst as z.ZodObject | undefined)?.shape ?? {});
        for (const key of issue.keys) if (!known.has(key)) known.set(key, shape);
      }
      return undefined;
    },
  });
  if (result.success) return result.data;

  if (document.value === null) throw new InputError(`${document.name} is empty.`, 'Fill it in, or delete it.');

  // A misspelt key also leaves a field missing; the spelling is the cause.
  const { issues } = result.error;
  const unknown = issues.find((issue) => issue.code === 'unrecognized_keys');
  if (unknown) {
    const key = unknown.keys[0] ?? '';
    const keys = known.get(key) ?? [];
    const fix = keys.length > 0 ? `The keys here are: ${keys.join(', ')}.` : 'Remove it.';
    throw fieldError(document, [...unknown.path, key], `unknown key.${didYouMean(key, keys)}`, fix);
  }
  const [first] = issues;
  throw fieldError(document, first?.path ?? [], first?.message ?? 'is not valid', 'Correct that field.');
}
