import { join } from 'node:path';
import * as z from 'zod';
import { validate } from '../../../base/files/document.ts';
import { parseJsonDocument } from '../../../base/files/json-document.ts';
import { readUserText } from '../../../base/files/user-text.ts';
import { omhHome } from '../../../base/paths.ts';
import { didYouMean } from '../../../base/text/words.ts';

/** A file in `routing/`, which the Python original reads and writes too. */
export interface SharedFile<Content> {
  readonly name: string;
  /** What an absent file stands for. */
  readonly empty: { readonly schema_version: string };
  readonly schema: z.ZodType<Content>;
}

export const pathOf = ({ name }: { readonly name: string }): string => join(omhHome(), 'routing', name);

/** The file's content, and its JSON as written. A broken file throws, with line and field. */
export function openSharedFile<Content>(file: SharedFile<Content>): { content: Content; json: unknown } {
  const path = pathOf(file);
  const document = parseJsonDocument(readUserText(path) ?? JSON.stringify(file.empty), path);
  return { content: validate(document, file.schema), json: document.value };
}

export const readSharedFile = <Content>(file: SharedFile<Content>): Content => openSharedFile(file).content;

export const versionField = (version: string) => z.literal(version, `must be "${version}"`).optional();

/** An object read as a map with keys in lower case. With `known`, any other key is an error. */
export function caselessMap<Value>(value: z.ZodType<Value>, known?: readonly string[]) {
  return z.record(z.string(), value).transform((record, context): ReadonlyMap<string, Value> => {
    const map = new Map<string, Value>();
    for (const [written, entry] of Object.entries(record)) {
      const key = written.trim().toLowerCase();
      const fail = (message: string) => context.addIssue({ code: 'custom', path: [written], message });
      if (known && !known.includes(key)) fail(`is none of ${known.join(', ')}.${didYouMean(key, known)}`);
      if (map.has(key)) fail('appears twice, in different letter case');
      map.set(key, entry);
    }
    return map;
  });
}

/** One of `words`, in any letter case. */
export function caselessWord(words: readonly string[]) {
  return z
    .string()
    .trim()
    .toLowerCase()
    .refine((word) => words.includes(word), {
      error: ({ input }) => `"${input}" is none of ${words.join(', ')}.${didYouMean(String(input), words)}`,
    });
}
