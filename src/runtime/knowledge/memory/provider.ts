import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { OmhError } from '../../base/errors.ts';
import { omhCommand, packagePath } from '../../base/paths.ts';
import { isOwnFolder, type PluginFolder, writeFolder } from '../../hermes/plugin-folder.ts';
import { REMEMBER_TOOL } from './tool-schema.ts';

export const PROVIDER_NAME = 'omh-memory';
/** How a user chooses it in Hermes's config. */
export const PROVIDER_SETTING = { keys: ['memory', 'provider'], value: PROVIDER_NAME };

export const providerDir = (hermesHome: string): string => join(hermesHome, 'plugins', PROVIDER_NAME);

export const hasProvider = (hermesHome: string): boolean => isOwnFolder(providerDir(hermesHome));

export function providerFolder(home: string): PluginFolder {
  const files = {
    '__init__.py': readFileSync(packagePath('plugin', 'memory_provider', '__init__.py'), 'utf8'),
    'plugin.yaml': `name: ${PROVIDER_NAME}\nversion: "1"\nkind: exclusive\ndescription: Memory that you reviewed in omh\n`,
  };
  return { home, dir: providerDir(home), link: { version: 1, omh: omhCommand(), tool: REMEMBER_TOOL }, files };
}

/** Makes omh one of the memory providers that Hermes offers. Choosing it is left to the user. */
export function installProvider(hermesHome: string): string {
  const dir = providerDir(hermesHome);
  if (existsSync(join(dir, '__init__.py')) && !hasProvider(hermesHome)) {
    throw new OmhError(`${dir} holds a plugin that omh did not write.`, 'Move it aside, then try again.');
  }
  writeFolder(providerFolder(hermesHome));
  return dir;
}
