import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { makePrivateDir } from '../base/files/atomic-write.ts';
import { omhCommand, packagePath, statePath } from '../base/paths.ts';
import type { HermesInstallation } from './installation.ts';

/** Not `omh`: a plugin of that name in the user's home would shadow this one, even when it is disabled. */
export const SESSION_PLUGIN = 'omh-session';

/** Tells the plugin how to reach this omh. It lies beside the plugin's sources as `link.json`. */
export function pluginLink(): string {
  return JSON.stringify(
    { version: 1, bridge: omhCommand('bridge'), manifest: packagePath('dist', 'plugin-manifest.json') },
    null,
    2,
  );
}

export function pluginSources(): string[] {
  return readdirSync(packagePath('plugin')).filter((name) => name.endsWith('.py'));
}

export function pluginYaml(name: string, kind: 'backend' | 'standalone'): string {
  return `name: ${name}\nversion: "1"\nkind: ${kind}\ndescription: Connects Hermes to omh\n`;
}

/**
 * The variables that make one Hermes process load omh's plugin with no edit to its config: Hermes loads every
 * bundled backend, and takes its bundled plugins from the folder that `HERMES_BUNDLED_PLUGINS` names.
 */
export function sessionPluginEnv({ root }: HermesInstallation): Record<string, string> {
  if (!root) return {};
  const inherited = process.env.HERMES_BUNDLED_PLUGINS;
  const bundled = inherited && !existsSync(join(inherited, SESSION_PLUGIN)) ? inherited : join(root, 'plugins');
  const entries = readdirSync(bundled).filter((name) => name !== '__pycache__');
  const sources = pluginSources();
  const dir = statePath('cache', 'plugins', fingerprint([bundled, pluginLink(), ...entries, ...sources].join('\n')));
  if (existsSync(dir)) return { HERMES_BUNDLED_PLUGINS: dir };

  makePrivateDir(dirname(dir));
  const draft = mkdtempSync(`${dir}-`);
  const plugin = join(draft, SESSION_PLUGIN);
  for (const name of entries) symlinkSync(join(bundled, name), join(draft, name));
  mkdirSync(plugin);
  for (const name of sources) symlinkSync(packagePath('plugin', name), join(plugin, name));
  writeFileSync(join(plugin, 'plugin.yaml'), pluginYaml(SESSION_PLUGIN, 'backend'));
  writeFileSync(join(plugin, 'link.json'), pluginLink());
  try {
    renameSync(draft, dir);
  } catch (error) {
    rmSync(draft, { recursive: true });
    if (!existsSync(dir)) throw error; // Otherwise another omh made the same folder first.
  }
  return { HERMES_BUNDLED_PLUGINS: dir };
}

/** FNV-1a. Loading node:crypto would cost more than all the rest of this start-up step. */
function fingerprint(text: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(text)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash.toString(36);
}
