import { hasRole, type ToolRole, toolNames } from '../../hermes/tools.ts';
import type { Answer, ModelRequest } from './script.ts';

type Call = NonNullable<Answer['tools']>[number];

/** A call of one of Hermes's tools, or omh's, by the name that this request offers, or else through the menu. */
export function callOffered({ tools }: ModelRequest, tool: ToolRole | `omh_${string}`, args: object): Call {
  const names = tool.startsWith('omh_') ? [tool] : toolNames(tool as ToolRole);
  const offered = names.find((name) => tools.includes(name));
  const name = offered ?? names.at(-1) ?? tool;
  const menu = offered ? undefined : tools.find((each) => hasRole(each, 'dispatch'));
  return menu ? { name: menu, args: { name, arguments: args } } : { name, args };
}
