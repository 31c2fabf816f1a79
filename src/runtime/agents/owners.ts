import type { Owner } from '../models/owners.ts';
import type { Agent } from './agent.ts';

const IMPLEMENTATIONS: Record<Owner, () => Promise<Agent>> = {
  hermes: async () => (await import('./hermes/hermes-agent.ts')).hermesAgent,
  'claude-code': async () => (await import('./claude-code/claude-agent.ts')).claudeAgent,
  codex: async () => (await import('./codex/codex-agent.ts')).codexAgent,
};

/** An owner's agent. Its code is loaded on first use. */
export function agentFor(owner: Owner): Agent {
  const load = IMPLEMENTATIONS[owner];
  return {
    owner,
    launch: async (workplace) => (await load()).launch(workplace),
    probe: async (cwd) => (await load()).probe(cwd),
    interactiveCommand: async (sessionId, workplace) => (await load()).interactiveCommand(sessionId, workplace),
  };
}
