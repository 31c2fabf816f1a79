import type { ToolCall, Workplace } from '../agents/agent.ts';
import type { BridgeFeature } from '../hermes/bridge/feature.ts';
import type { Owner } from '../models/owners.ts';
import { readHermesCalls } from './call.ts';
import { type LaneGate, laneGateGuard } from './gate/in-lane.ts';
import { judgeCalls } from './judge.ts';
import { resultsFeature } from './results/feature.ts';
import { astGrepPlaybook } from './results/playbook.ts';
import { rulesGuard } from './rules/guard.ts';

export interface GuardedLane {
  readonly owner: Owner;
  readonly workplace: Workplace;
  /** The lane's own gate, or else the plan's. Without one, nothing holds a commit back. */
  readonly gate: LaneGate | null;
  /** Hears what a person should know: a block with its override, or a skipped rule. */
  remark?(text: string): void;
}

export interface LaneGuards {
  /** The reason to refuse the call, or null. */
  guard(call: ToolCall): Promise<string | null>;
  /** For `AgentTask.features`. */
  readonly features: readonly BridgeFeature[];
  /** To append to the prompt as it is. Often empty. */
  readonly prompt: string;
}

/** The guardrails of one conversation of one lane. */
export function laneGuards({ owner, workplace: { cwd, access }, gate, remark = () => {} }: GuardedLane): LaneGuards {
  const hasShell = access === 'write';
  const guards = [rulesGuard(remark), ...(gate ? [laneGateGuard(cwd, gate)] : [])];
  // Other owners' results cannot be changed, so they get the playbook's first part up front.
  const playbook = owner !== 'hermes' && hasShell ? astGrepPlaybook()?.split('\n\n')[0] : null;
  return {
    async guard({ name, args, command }) {
      const call = { name, args, cwd, session: cwd };
      const calls =
        owner === 'hermes' ? readHermesCalls(call) : [{ ...call, commands: command === null ? [] : [command] }];
      const refusal = await judgeCalls(guards, calls);
      if (refusal) remark(refusal.forPerson);
      return refusal?.forModel ?? null;
    },
    features: owner === 'hermes' && access !== 'none' ? [resultsFeature({ hasShell })] : [],
    prompt: playbook ? `\n\n${playbook}` : '',
  };
}
