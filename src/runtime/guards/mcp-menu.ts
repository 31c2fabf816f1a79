import { OmhError } from '../base/errors.ts';
import type { Change } from '../hermes/change.ts';
import { hermesConfigPath, readHermesConfig } from '../hermes/config.ts';
import { editConfig, parseConfig } from '../hermes/edit-config.ts';
import { configText, writeConfig } from '../hermes/write-config.ts';
import { isOn } from './switches.ts';

const SETTING = ['tools', 'tool_search', 'enabled'];

type Config = {
  mcp_servers?: Record<string, { enabled?: unknown } | null> | null;
  tools?: { tool_search?: boolean | { enabled?: unknown } | null } | null;
} | null;

/** Hermes's tool search is the menu. On `auto` it waits until the schemas fill a tenth of the context. */
export function mcpMenuChanges(home: string): Change[] {
  const config = readHermesConfig(home)?.value as Config | undefined;
  const hasServers = Object.values(config?.mcp_servers ?? {}).some((server) => server?.enabled !== false);
  const search = config?.tools?.tool_search;
  const chosen = typeof search === 'object' ? search?.enabled : search === false ? 'off' : null;
  if (!hasServers || (chosen ?? 'auto') !== 'auto' || !isOn('mcp-menu')) return [];

  const path = hermesConfigPath(home);
  const apply = (): void => {
    const edited = editConfig(parseConfig(configText(home), path), SETTING, { set: 'on' });
    if (edited === null) throw new OmhError('That would change something else too.', `Set it by hand in ${path}.`);
    writeConfig(home, edited, SETTING, 'on');
  };
  return [{ path, what: `put MCP tools behind one menu (${SETTING.join('.')}: "on")`, optional: true, apply }];
}
