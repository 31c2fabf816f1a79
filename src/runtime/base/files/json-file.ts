import type * as z from 'zod';
import { writeAtomically } from './atomic-write.ts';
import { validate } from './document.ts';
import { parseJsonDocument } from './json-document.ts';
import { readUserText } from './user-text.ts';

/** Null when the file is absent or blank. A broken one throws, with line and field. */
export function readJsonFile<Content>(path: string, schema: z.ZodType<Content>): Content | null {
  const text = readUserText(path);
  return text?.trim() ? validate(parseJsonDocument(text, path), schema) : null;
}

/** Indented, since people read and edit these files. */
export function writeJsonFile(path: string, content: object): void {
  writeAtomically(path, `${JSON.stringify(content, null, 2)}\n`);
}
