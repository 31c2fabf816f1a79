import { cleanEnvironment } from '../../system/processes/environment.ts';
import type { Workplace } from '../agent.ts';

/** Beyond the host's variables that mislead any command, these would tell a Hermes that it is another Hermes. */
const HERMES_ROLE = /^(HERMES_(KANBAN|CRON|DESKTOP|CWD|RPC)(_\w+)?|_HERMES_GATEWAY|MESSAGING_CWD)$/;

/** The environment of an agent in `cwd`: the variables of ours that it `inherits`, then its own. */
export function agentEnvironment(
  { cwd, env }: Workplace,
  inherits: (name: string) => boolean = () => true,
): Record<string, string> {
  const inherited = Object.entries(cleanEnvironment()).filter(([name]) => inherits(name) && !HERMES_ROLE.test(name));
  return { ...Object.fromEntries(inherited), ...env, PWD: cwd, OMH_AGENT: '1' };
}
