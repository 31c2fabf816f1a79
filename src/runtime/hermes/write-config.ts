import { existsSync, readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { isMap, isScalar, isSeq, type Pair, type ParsedNode, type YAMLMap, type YAMLSeq } from 'yaml';
import { OmhError } from '../base/errors.ts';
import { writeAtomically } from '../base/files/atomic-write.ts';
import { hermesConfigPath } from './config.ts';
import { parseConfig } from './edit-config.ts';
import { type ConfigEdit, noteCreation, noteFootprint } from './footprint.ts';

/** From the bytes, so that a BOM and the line ends stay. Empty when there is no config. */
export function configText(home: string): string {
  const path = hermesConfigPath(home);
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  const text = bytes.toString();
  if (!bytes.includes(0) && bytes.equals(Buffer.from(text))) return text;
  throw new OmhError(`${path} is not UTF-8, which is all that Hermes reads.`, 'Save it again with the UTF-8 encoding.');
}

/** The only way by which omh adds to Hermes's config: it notes the edit, for `omh uninstall` to undo. */
export function writeConfig(home: string, edited: string, keys: readonly string[], value: string): void {
  const path = hermesConfigPath(home);
  const splice = spliceBetween(configText(home), edited);
  noteCreation(home, path);
  noteFootprint(home, ({ edits }) => ({
    edits: [...edits.filter((edit) => edit.keys.join() !== keys.join()), { keys: [...keys], value, splice }],
  }));
  writeAtomically(path, edited);
}

/** A setting of omh's. Without a splice, omh does not know how the text stood before. */
export type OwnSetting = Pick<ConfigEdit, 'keys' | 'value'> & Partial<ConfigEdit>;
type Entry = Pair<ParsedNode, ParsedNode | null>;

/** The one stretch in which two texts differ. */
export function spliceBetween(before: string, after: string): ConfigEdit['splice'] {
  const shorter = Math.min(before.length, after.length);
  let at = 0;
  while (at < shorter && before[at] === after[at]) at++;
  let tail = 0;
  while (tail < shorter - at && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { at, added: after.slice(at, after.length - tail), replaced: before.slice(at, before.length - tail) };
}

export function holdsSetting(config: unknown, { keys, value }: OwnSetting): boolean {
  const found = keys.reduce((map, key) => (map as Record<string, unknown> | null | undefined)?.[key], config);
  return Array.isArray(found) ? found.includes(value) : found === value;
}

/**
 * The config's text without that setting: the very splice undone where it still stands, and otherwise the setting cut
 * out of whatever the file has become. Each result is read back. Null if none leaves all the rest as it is.
 */
export function revertConfig(text: string, path: string, setting: OwnSetting): string | null {
  const { value } = parseConfig(text, path);
  if (!holdsSetting(value, setting)) return text;
  const rest = apartFrom(value, setting.keys, setting.value);
  const isRight = (candidate: string): boolean => {
    try {
      const left = parseConfig(candidate, path).value;
      return !holdsSetting(left, setting) && isDeepStrictEqual(apartFrom(left, setting.keys, setting.value), rest);
    } catch {
      return false;
    }
  };
  return unspliced(text, setting).find(isRight) ?? cuts(text, path, setting).findLast(isRight) ?? null;
}

/** The value without the setting, and without the maps and lists on the way that hold nothing else. */
function apartFrom(value: unknown, [key, ...deeper]: readonly string[], word: string): unknown {
  if (typeof value !== 'object' || value === null) return undefined;
  const entries = Object.entries(value).flatMap(([name, inner]) => {
    if (Array.isArray(value)) return inner === word ? [] : [inner];
    const left = name === key ? apartFrom(inner, deeper, word) : inner;
    return left === undefined ? [] : [[name, left]];
  });
  return entries.length > 0 ? entries : undefined;
}

const MOST_PLACES = 8;

function unspliced(text: string, { splice }: OwnSetting): string[] {
  if (!splice?.added) return [];
  const { at, added, replaced } = splice;
  const places: number[] = [];
  for (let place = text.indexOf(added); place >= 0; place = text.indexOf(added, place + 1)) places.push(place);
  // A file with no last line end was given one, which lines that the user has added since then need.
  const lineEnd = /^(\r?\n).*\n$/s.exec(added)?.[1] ?? '';
  return places
    .sort((a, b) => Math.abs(a - at) - Math.abs(b - at))
    .slice(0, MOST_PLACES)
    .map((place) => {
      const after = text.slice(place + added.length);
      return text.slice(0, place) + replaced + (after && lineEnd) + after;
    });
}

/** The text without the setting, then also without each parent that this leaves empty. */
function cuts(text: string, path: string, { keys, value }: OwnSetting): string[] {
  const results: string[] = [];
  let current = text;
  for (let depth = keys.length; depth > 0; depth--) {
    let found = entryAt(current, path, keys.slice(0, depth));
    const list = found?.entry.value;
    if (depth === keys.length && isSeq(list)) {
      const item = list.items.find((each) => isScalar(each) && each.value === value);
      if (!item) break;
      current = cut(current, list, item.range[0], item.range[1]);
      results.push(current);
      found = entryAt(current, path, keys);
    }
    if (!found) break;
    const { map, entry } = found;
    const [start, end] = [entry.key.range[0], Math.max(entry.key.range[1], entry.value?.range[1] ?? 0)];
    const isParent = results.length > 0;
    // A parent that the user has commented on stays.
    if (isParent && !/^[^:\n]*:\s*(\[\s*\]|\{\s*\})?[ \t]*(\r?\n|$|[,}])/.test(current.slice(start))) break;
    current = cut(current, map, start, end);
    results.push(current);
  }
  return results;
}

function entryAt(text: string, path: string, keys: readonly string[]): { map: YAMLMap; entry: Entry } | null {
  let found: { map: YAMLMap; entry: Entry } | null = null;
  let node: ParsedNode | null = parseConfig(text, path).tree.contents;
  for (const key of keys) {
    if (!isMap(node)) return null;
    const entry: Entry | undefined = node.items.findLast((pair) => isScalar(pair.key) && pair.key.value === key);
    if (!entry) return null;
    found = { map: node, entry };
    node = entry.value;
  }
  return found;
}

/** Cuts a member out: with its comma in flow style, and with its lines in block style. */
function cut(text: string, parent: YAMLMap | YAMLSeq, start: number, end: number): string {
  const [before, after] = [text.slice(0, start), text.slice(end)];
  if (parent.flow)
    return /^\s*,/.test(after) ? before + after.replace(/^\s*,\s*/, '') : before.replace(/,\s*$/, '') + after;
  const restOfLine = text[end - 1] === '\n' ? '' : /^[^\n]*\n?/;
  return before.replace(/[^\n\ufeff]*$/, '') + after.replace(restOfLine, '');
}
