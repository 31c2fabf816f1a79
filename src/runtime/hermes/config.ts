import { join } from 'node:path';
import { readUserText } from '../base/files/user-text.ts';
import { parseYamlDocument, type YamlDocument } from '../base/files/yaml-document.ts';

export const hermesConfigPath = (home: string): string => join(home, 'config.yaml');

/** Hermes's config as written: `${VARIABLES}` stay unexpanded. Null when there is none; throws when it is broken. */
export function readHermesConfig(home: string): YamlDocument | null {
  const path = hermesConfigPath(home);
  const text = readUserText(path);
  return text === null ? null : parseYamlDocument(text, path, { repeatedKeys: true });
}
