import { plainText } from '../base/text/plain-text.ts';
import { type BridgeContext, type BridgeFeature, spellCommand } from '../hermes/bridge/feature.ts';
import { readHermesCalls } from './call.ts';
import type { GuardName } from './catalog.ts';
import { ChatState } from './chat-state.ts';
import type { ChatGateGuard } from './gate/in-chat.ts';
import { type Guard, judgeCalls } from './judge.ts';
import { PlanMode, planFeature, planGuard } from './plan-mode.ts';
import { resultsFeature } from './results.ts';
import { hasRulesFile, rulesGuard } from './rules/rules.ts';
import { isOn } from './switches.ts';

export function guardFeatures(): BridgeFeature[] {
  const chatState = new ChatState(process.ppid);
  const mode = new PlanMode(chatState);
  return [planFeature(mode), callsFeature(chatState, mode), resultsFeature({ hasShell: true })];
}

/** Puts every tool call of a chat before the guards: its subagents' too, and those made inside `execute_code`. */
function callsFeature(chatState: ChatState, mode: PlanMode): BridgeFeature {
  const sessionOfTask = new Map<string, string>();
  const ruleProblems: string[] = [];
  const rules = rulesGuard((problem) => ruleProblems.push(`[OMH] Rules: ${problem}`));
  const gates = new Map<string, Promise<ChatGateGuard>>();
  let hasGate = false;

  /** Loaded with the first tool call, since the bridge's start is on the way to Hermes's first answer. */
  function gateOf({ conversation }: BridgeContext): Promise<ChatGateGuard> {
    const gate =
      gates.get(conversation) ?? import('./gate/in-chat.ts').then(({ ChatGateGuard }) => new ChatGateGuard());
    gates.set(conversation, gate);
    return gate;
  }

  function noteGuardedTools(): void {
    const hasWork = (hasGate && mayBeOn('gate')) || mayBeOn('unattended') || (hasRulesFile() && mayBeOn('rules'));
    // All of them, since a tool that omh does not know may be a shell.
    chatState.change({ guarded: hasWork ? ['*'] : [] });
  }

  return {
    observe: {
      pre_llm_call({ platform }, { conversation }) {
        if (platform !== 'subagent') void gates.get(conversation)?.then((guard) => guard.startTurn());
        noteGuardedTools();
      },
    },
    decide: {
      async pre_tool_call({ tool_name: name, args, cwd, python, session_id, task_id, unattended }, context) {
        if (session_id) sessionOfTask.set(task_id, session_id);
        const calls = readHermesCalls({ name, args, cwd, python, session: sessionOfTask.get(task_id) ?? '' });
        const gateGuard = await gateOf(context);
        for (const call of calls) hasGate = (await gateGuard.arrive(call.cwd)) || hasGate;
        noteGuardedTools();

        const plan = planGuard(
          () => mode.holds(context),
          () => spellCommand('plan', context),
        );
        const onCommands: Guard[] = [gateGuard, ...(unattended ? [unattendedGuard] : [])];
        const hasCommands = calls.some(({ commands, mayRun }) => commands.length > 0 || mayRun);
        const refusal = await judgeCalls([plan, rules, ...(hasCommands ? onCommands : [])], calls);
        for (const text of [...ruleProblems.splice(0), ...(refusal ? [refusal.forPerson] : [])])
          context.hermes('show', { text: plainText(text) }).catch(() => {});
        return refusal?.forModel;
      },
    },
  };
}

function mayBeOn(guard: GuardName): boolean {
  try {
    return isOn(guard);
  } catch {
    return true;
  }
}

/** For calls that Hermes would run without its approvals. What is dangerous is still for Hermes to say. */
const unattendedGuard: Guard = {
  name: 'unattended',
  async object({ commands }) {
    if (commands.length === 0) return null;
    const { explainDanger } = await import('../agents/hermes/dangerous-commands.ts');
    const danger = (await explainDanger([...commands])).find(Boolean);
    return danger ? `[OMH Danger] Hermes calls this command dangerous (${danger}), and would ask nobody here.` : null;
  },
};
