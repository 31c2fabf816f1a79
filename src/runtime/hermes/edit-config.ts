import { isDeepStrictEqual } from 'node:util';
import { isMap, isScalar, isSeq, type Pair, type ParsedNode, type YAMLMap, type YAMLSeq } from 'yaml';
import { OmhError } from '../base/errors.ts';
import { parseYamlDocument, type YamlDocument } from '../base/files/yaml-document.ts';

/** A plain word to add to a list, or a text to set. */
type Edit = { readonly add: string } | { readonly set: string };
type Entry = Pair<ParsedNode, ParsedNode | null>;

export const parseConfig = (text: string, path: string): YamlDocument =>
  parseYamlDocument(text, path, { repeatedKeys: true });

/**
 * The config's text with one setting changed. Text is spliced in and nothing is written out again, since no serialiser
 * keeps every comment, quote and indent. The result is read back, and is null unless that one thing changed.
 */
export function editConfig(config: YamlDocument, keys: readonly string[], edit: Edit): string | null {
  try {
    const edited = splice(config, keys, edit);
    return isDeepStrictEqual(parseConfig(edited, config.name).value, wanted(config.value, keys, edit)) ? edited : null;
  } catch {
    return null;
  }
}

function wanted(value: unknown, [key, ...deeper]: readonly string[], edit: Edit): unknown {
  if (key === undefined) return 'set' in edit ? edit.set : Array.isArray(value ?? []) && [value ?? [], edit.add].flat();
  const map = value as Record<string, unknown> | null | undefined;
  return { ...map, [key]: wanted(map?.[key], deeper, edit) };
}

function splice({ text, tree }: YamlDocument, keys: readonly string[], edit: Edit): string {
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const insert = (at: number, addition: string, removed = 0): string =>
    text.slice(0, at) + addition + text.slice(at + removed);
  const indentAt = (offset: number): string => ' '.repeat(offset - text.lastIndexOf('\n', offset - 1) - 1);
  const lineEnd = (offset: number): number => offset + text.slice(offset).search(/\r?\n|$/);
  const find = (map: YAMLMap, key: string): Entry | undefined =>
    (map.items as Entry[]).findLast((pair) => isScalar(pair.key) && pair.key.value === key);

  /** `value` is in flow style, which reads the same wherever it stands. */
  function addEntry(map: YAMLMap.Parsed, key: string, value: string): string {
    const [start] = map.range;
    if (map.flow) return insert(start + 1, `${key}: ${value}${map.items.length > 0 ? ', ' : ''}`);
    return insert(start, `${key}: ${value}${eol}${indentAt(start)}`);
  }
  function replaceValue({ key, value }: Entry, flow: string): string {
    if (value && value.range[1] > value.range[0]) return insert(value.range[0], flow, value.range[1] - value.range[0]);
    return insert(text.indexOf(':', key.range[1]) + 1, ` ${flow}`);
  }
  function addItem(list: YAMLSeq.Parsed, item: string): string {
    const last = list.items.at(-1);
    if (!last) return insert(list.range[0] + 1, item);
    if (list.flow) return insert(last.range[1], `, ${item}`);
    return insert(lineEnd(last.range[1]), `${eol}${indentAt(list.range[0])}- ${item}`);
  }

  const leaf = 'set' in edit ? JSON.stringify(edit.set) : `[${edit.add}]`;
  const inFlow = (path: readonly string[]): string => path.reduceRight((inner, key) => `{${key}: ${inner}}`, leaf);
  function descend(map: YAMLMap.Parsed, [key = '', ...deeper]: readonly string[]): string {
    const entry = find(map, key);
    if (!entry) return addEntry(map, key, inFlow(deeper));
    if (deeper.length > 0 && isMap(entry.value)) return descend(entry.value, deeper);
    return 'add' in edit && isSeq(entry.value) ? addItem(entry.value, edit.add) : replaceValue(entry, inFlow(deeper));
  }

  const root = tree.contents;
  if (isMap(root) && (root.flow || find(root, keys[0] ?? ''))) return descend(root, keys);
  const indent = isMap(root) ? indentAt(root.range[0]).replace(/^ $/, text.startsWith('\ufeff') ? '' : ' ') : '';
  const opening = keys.map((key, depth) => `${indent}${'  '.repeat(depth)}${key}:`).join(eol);
  const value = 'set' in edit ? ` ${leaf}` : `${eol}${indent}${'  '.repeat(keys.length)}- ${edit.add}`;
  return text + (text === '' || text.endsWith('\n') ? '' : eol) + opening + value + eol;
}

const PLUGIN = 'omh';
export const ENABLED = { keys: ['plugins', 'enabled'], value: PLUGIN };

type Config = { plugins?: { enabled?: unknown; disabled?: unknown } | null } | null;

const listed = (list: unknown): boolean => Array.isArray(list) && list.includes(PLUGIN);

export const isPluginEnabled = (config: YamlDocument | null): boolean =>
  listed((config?.value as Config)?.plugins?.enabled);
export const isPluginDisabled = (config: YamlDocument | null): boolean =>
  listed((config?.value as Config)?.plugins?.disabled);

/** The config's text with omh in `plugins.enabled`. */
export function withPluginEnabled(text: string, path: string): string {
  const config = parseConfig(text, path);
  const edited = isPluginEnabled(config) ? text : editConfig(config, ENABLED.keys, { add: PLUGIN });
  if (edited !== null) return edited;
  throw new OmhError(
    `omh cannot add itself to plugins.enabled in ${path} without changing something else, so it left the file alone.`,
    `Make plugins.enabled a plain list that holds "${PLUGIN}", then run \`omh setup\` again.`,
  );
}
