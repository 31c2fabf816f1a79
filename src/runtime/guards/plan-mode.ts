import { existsSync, rmSync } from 'node:fs';
import { guardPath, writeRecord } from '../base/files/guard-records.ts';
import { quoteText } from '../base/text/quote.ts';
import { type BridgeContext, type BridgeFeature, spellCommand } from '../hermes/bridge/feature.ts';
import { hasRole, toolNames } from '../hermes/tools.ts';
import { onlyReads } from '../system/shell/readers.ts';
import { flatten, scanShell } from '../system/shell/syntax.ts';
import type { GuardedCall } from './call.ts';
import type { ChatState } from './chat-state.ts';
import type { Guard } from './judge.ts';
import { isOn } from './switches.ts';

type Chat = Pick<BridgeContext, 'channel' | 'conversation'>;

/** The file says so by being there. `plugin/guards.py` looks for it when the bridge does not answer. */
const markOf = (conversation: string): string => guardPath('planning', `${conversation}.json`);

/** Which conversations are in plan mode. It lasts as long as the conversation does, which may outlive the process. */
export class PlanMode {
  constructor(private readonly chatState: ChatState) {}

  holds({ channel, conversation }: Chat): boolean {
    return conversation === channel ? this.chatState.planning : existsSync(markOf(conversation));
  }

  set({ channel, conversation }: Chat, planning: boolean): void {
    if (conversation === channel) this.chatState.change({ planning });
    else if (planning) writeRecord(markOf(conversation), {});
    else rmSync(markOf(conversation), { force: true });
  }
}

const READERS = new Set([
  ...toolNames(
    'read',
    'search',
    'terminalPane',
    'webSearch',
    'webFetch',
    'vision',
    'history',
    'skillList',
    'skillView',
  ),
  ...toolNames('menuSearch', 'menuDescribe', 'pageText', 'pageImages', 'ask', 'todo'),
  'omh_todo',
]);
/** With any other argument, a subagent might be another program, whose calls no guard sees. */
const PLAIN_DELEGATION = new Set(
  'goal context tasks role toolsets background max_iterations output_schema images group action subagent_id message'.split(
    ' ',
  ),
);

export function planGuard(isPlanning: () => boolean, command: () => Promise<string>): Guard {
  return {
    name: 'plan',
    async object(call) {
      const writer = isPlanning() ? possibleWriter(call) : null;
      if (writer === null) return null;
      return `[OMH Plan] Plan mode allows only known readers, and ${writer} is not one.\nFinish the plan and show it. The user accepts it with ${await command()} accept.`;
    },
  };
}

/** What in the call may change something, or null. */
export function possibleWriter({ name, args, commands }: GuardedCall): string | null {
  if (!hasRole(name, 'shell')) return toolReads(name, args) ? null : name;
  const writer = commands.flatMap((text) => flatten(scanShell(text))).find((command) => !onlyReads(command));
  return writer ? quoteText([...writer.words, ...(writer.writes ? ['> …'] : [])].join(' ')) : null;
}

function toolReads(name: string, args: GuardedCall['args']): boolean {
  if (hasRole(name, 'process')) return /^(?:list|poll|log|wait)$/.test(String(args.action));
  if (!hasRole(name, 'delegate')) return READERS.has(name);
  const tasks: unknown[] = [args, args.tasks ?? []].flat();
  return tasks.every((task) => Object.keys(task ?? {}).every((key) => PLAIN_DELEGATION.has(key)));
}

const planning = (plan: string): string =>
  `[OMH Plan] Plan mode is on: only tools and shell commands that read will run. Investigate, then present a plan: the steps, the files, and how it will be verified. Then stop; the user accepts it with ${plan} accept.`;
const ENDED = '[OMH Plan] Plan mode has ended, and all tools work again.';

/** `/omh plan`, which is the only way in or out: no tool and no shell command changes the mode. */
export function planFeature(mode: PlanMode): BridgeFeature {
  const toldToPlan = new Set<string>();
  const say = (context: BridgeContext, text: string): Promise<boolean> =>
    context.hermes('inject_when_idle', { text }).catch(() => false);

  async function run(input: string, context: BridgeContext): Promise<string> {
    const text = input.trim();
    const word = text.toLowerCase();
    const plan = await spellCommand('plan', context);
    const entered = `Plan mode is on: only readers run. ${plan} accept starts the work; ${plan} off leaves without it.`;
    if (word === 'status') return mode.holds(context) ? entered : 'Plan mode is off.';
    if (/^(?:accept|approve|off|cancel|exit)$/.test(word)) {
      if (!mode.holds(context)) return `Plan mode is not on. ${plan} enters it.`;
      mode.set(context, false);
      if (!word.startsWith('a')) return 'Plan mode is off.';
      const started = await say(context, 'I accept the plan. Carry it out.');
      return started ? 'Plan accepted.' : 'Plan accepted. Tell Hermes to go ahead.';
    }
    if (!isOn('plan')) return 'The plan guard is switched off. `/omh guards on plan` brings it back.';
    mode.set(context, true);
    const isSent = text === '' || word === 'on' || (await say(context, text));
    return isSent ? entered : `${entered}\nNow send your request as a message.`;
  }

  return {
    commands: [
      { name: 'plan', description: 'Allow only reading until you accept a plan; takes GOAL, accept or off', run },
    ],
    decide: {
      async pre_llm_call({ session_id: session }, context) {
        if (!mode.holds(context) || !isOn('plan')) return toldToPlan.delete(session) ? ENDED : undefined;
        toldToPlan.add(session);
        return planning(await spellCommand('plan', context));
      },
    },
  };
}
