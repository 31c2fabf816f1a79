import { spellCommand } from '../../hermes/bridge/command-spelling.ts';
import type { BridgeContext, BridgeFeature } from '../../hermes/bridge/feature.ts';
import { isOn } from '../switches.ts';
import type { PlanMode } from './mode.ts';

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
