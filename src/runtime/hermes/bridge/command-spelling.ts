import type { BridgeContext } from './feature.ts';

/** How to type one of omh's slash commands here: `/NAME`, or `/omh NAME` where Hermes has a command of that name. */
export async function spellCommand(name: string, { hermes }: Pick<BridgeContext, 'hermes'>): Promise<string> {
  const taken = await hermes('taken_commands', {}).catch(() => [name]);
  return taken.includes(name) ? `/omh ${name}` : `/${name}`;
}
