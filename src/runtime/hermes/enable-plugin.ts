import { OmhError } from '../base/errors.ts';
import type { YamlDocument } from '../base/files/yaml-document.ts';
import { editConfig, parseConfig } from './edit-config.ts';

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
