import { splitOwner } from '../engine/maestro/handoff-run.ts';
import { type BridgeContext, type BridgeFeature, spellCommand } from '../hermes/bridge/feature.ts';
import { MAESTRO_OWNERS } from '../models/owners.ts';
import { runOmhForChat, splitFlags } from './omh-command.ts';

const ARGUMENTS = `${[...MAESTRO_OWNERS, 'hermes'].join('|')} [--gate "npm test"] [--model M] [--dry-run] GOAL`;

export function maestroFeatures(): BridgeFeature[] {
  const description = 'Hand a goal to Claude Code or Codex, and check the result';
  return [{ commands: [{ name: 'ulw-maestro', description, run: handOff }] }];
}

/** Flags may stand on either side of the owner. Without an owner, the person gets what they need to choose one. */
async function handOff(text: string, chat: BridgeContext): Promise<string> {
  const before = splitFlags(text);
  const { owner, rest } = splitOwner(before.goal);
  const { flags, goal } = splitFlags(rest);
  const usage = `${await spellCommand('ulw-maestro', chat)} ${ARGUMENTS}`;
  if (!goal) return `Give it an owner and a goal: ${usage}`;
  if (owner) {
    return runOmhForChat(['coding', 'run', `--owner=${owner}`, ...before.flags, ...flags, `--goal=${goal}`], chat);
  }
  const fit = await runOmhForChat(['coding', 'owner-fit', '--', goal], chat);
  return `${fit}\n\nNothing has started. Name the owner: ${usage}`;
}
