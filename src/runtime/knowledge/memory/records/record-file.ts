import { basename } from 'node:path';
import { Document } from 'yaml';
import * as z from 'zod';
import { InputError } from '../../../base/errors.ts';
import { writeAtomically } from '../../../base/files/atomic-write.ts';
import { validate } from '../../../base/files/document.ts';
import { readUserText } from '../../../base/files/user-text.ts';
import { parseYamlDocument, type YamlDocument } from '../../../base/files/yaml-document.ts';
import { maskSecrets } from '../../../base/text/secrets.ts';
import { MAX_TEXT_LENGTH, tidy } from '../screen-text.ts';
import { type MemoryRecord, RECORD_TYPES, REVIEW_AFTER_MS, type Scope } from './record.ts';

const FORMAT = 1;
const MAX_FILE_BYTES = 256 * 1024;
const PARTS = /^(\s*---[^\S\n]*\n(?:.*\n)*?)[^\S\n]*(?:---|\.\.\.)[^\S\n]*(?:\n|$)/;
const DATE = /^(\d{4})[-/.] ?(\d\d?)[-/.] ?(\d\d?)\.?(?:[T ](\d\d:\d\d(?::[\d.]+)?) ?(Z|[+-]\d\d:?\d\d)?)?$/;
/** A line of a header as omh writes it: a key, a list's item, or a key with a word, a date or a JSON string. */
const OWN_LINE = /^(?:([a-z]+):| {2}-)(?: (1|[a-z][a-z\d]*|\d{4}-[\dT:Z-]+|"(?:[^"\\]|\\["\\])*"))?$/;

const text = z.union([z.string(), z.number()]).transform(String);
const word = <const Words extends readonly [string, ...string[]]>(words: Words) =>
  z.string().trim().toLowerCase().pipe(z.enum(words));
const list = z.union([z.array(text), text.transform((one) => [one])]).nullish();
const date = z.string().trim().transform(parseDate).pipe(z.number('is not a date such as 2026-01-31'));

const HEADER = z.strictObject({
  format: z.union([z.literal(FORMAT), z.literal(`${FORMAT}`)], `must be ${FORMAT}; a later one needs a newer omh`),
  status: word(['current', 'retired', 'retracted']).nullish(),
  type: word(RECORD_TYPES).nullish(),
  source: text.nullish(),
  confirmed: date,
  review: date.nullish(),
  pinned: z.union([z.boolean(), z.stringbool()]).nullish(),
  file: text.nullish(),
  digest: text.nullish(),
  replaces: list,
  beside: list,
  history: list,
});

/** Fields of a header. Null takes one out. */
export type Fields = Partial<Record<keyof typeof HEADER.shape, string | boolean | readonly string[] | null>>;

/** Null when there is no such file. Throws, with the place, when it is damaged. */
export function readRecordFile(path: string, scope: Scope): MemoryRecord | null {
  const parts = readParts(path);
  if (!parts) return null;
  const own = readOwnHeader(parts.header);
  const header = (own && HEADER.safeParse(own).data) ?? validate(parseHeader(parts.header, path), HEADER);
  const body = tidy(parts.body);
  if (body === '' || body.length > 2 * MAX_TEXT_LENGTH || /^(?:<{7}|>{7})/m.test(parts.body)) {
    throw new InputError(
      `${path} has no text below its header, more than ${2 * MAX_TEXT_LENGTH} characters, or a merge conflict.`,
      'Write one fact there, or delete the file.',
    );
  }
  return {
    id: basename(path).slice(0, -'.md'.length),
    path,
    scope,
    // Secrets in the environment are looked for at recall, which spares a scan of it for each file.
    text: maskSecrets(body, {}),
    type: header.type ?? 'fact',
    status: header.status ?? 'current',
    source: header.source ?? 'written by hand',
    confirmedAt: header.confirmed,
    reviewAt: header.review ?? header.confirmed + REVIEW_AFTER_MS,
    pinned: header.pinned ?? false,
    file: header.file ?? null,
    digest: header.digest ?? null,
    replaces: header.replaces ?? [],
    beside: header.beside ?? [],
    history: header.history ?? [],
  };
}

/** Makes the file, or changes these fields and the text in it. The rest stays, a person's comments included. */
export function writeRecordFile(path: string, fields: Fields, body?: string): void {
  const parts = readParts(path);
  const tree: Document = parts ? parseHeader(parts.header, path).tree : new Document({ format: FORMAT });
  for (const [key, value] of Object.entries(fields)) {
    if (value === null || (Array.isArray(value) && value.length === 0)) tree.delete(key);
    else tree.set(key, tree.createNode(value));
  }
  const header = tree.toString({
    lineWidth: 0,
    directives: true,
    defaultStringType: 'QUOTE_DOUBLE',
    defaultKeyType: 'PLAIN',
  });
  writeAtomically(path, `${header}---\n${(body ?? parts?.body ?? '').trim()}\n`);
}

function readParts(path: string): { header: string; body: string } | null {
  const content = readUserText(path, MAX_FILE_BYTES);
  if (content === null) return null;
  if (content.includes('\0')) throw new InputError(`${path} holds NUL bytes.`, 'Restore it, or delete it.');
  const [whole, header] = PARTS.exec(content) ?? [];
  if (whole && header) {
    return {
      header: header.replace(/^\s*---/, (start) => start.replace(/[^\n-]/g, '')),
      body: content.slice(whole.length),
    };
  }
  throw new InputError(`${path} does not start with a header between two lines of ---.`, 'Restore it, or delete it.');
}

/** Word processors and chat windows put no-break spaces where YAML needs plain ones. */
const parseHeader = (header: string, path: string): YamlDocument =>
  parseYamlDocument(header.replace(/[\u00a0\u3000]/g, ' ').replace(/^\t/gm, '  '), path);

/** The YAML parser takes a millisecond a file, which is too long for thousands. Null leaves the header to it. */
function readOwnHeader(header: string): Record<string, unknown> | null {
  const fields = new Map<string, unknown>();
  let items: unknown[] | null = null;
  for (const line of header.trim().split('\n').slice(1)) {
    const [matched, key, raw] = OWN_LINE.exec(line) ?? [];
    if (!matched || raw === 'null' || (key ? fields.has(key) : !items)) return null;
    const value = raw?.startsWith('"') ? raw.slice(1, -1).replace(/\\(.)/g, '$1') : raw;
    if (key) {
      items = value === undefined ? [] : null;
      fields.set(key, items ?? value);
    } else items?.push(value);
  }
  return Object.fromEntries(fields);
}

/** Year first only: 01/02/2026 could be either of two days. */
function parseDate(value: string): number {
  const [, year, month = '', day = '', time = '00:00', zone = 'Z'] = DATE.exec(value) ?? [];
  return year ? Date.parse(`${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}T${time}${zone}`) : Number.NaN;
}
