import { resolve } from 'node:path';
import { InputError } from '../../../runtime/base/errors.ts';
import { parseName } from '../../../runtime/base/text/words.ts';
import { ARMS } from '../../../runtime/eval/arms/arm.ts';
import type { Design } from '../../../runtime/eval/results.ts';
import { SCRIPTED_TASKS } from '../../../runtime/eval/scripted.ts';
import { readTasks, shippedTasksFolder, type Task } from '../../../runtime/eval/tasks.ts';
import type { Invocation } from '../../command.ts';
import { limitsFrom } from '../runs/flags.ts';

export type EvalInvocation = Invocation<
  Record<'usd' | 'minutes' | 'turns' | 'arms' | 'model' | 'repeat' | 'from', string> &
    Record<'allowUnpriced' | 'scripted' | 'dryRun' | 'check', boolean> &
    Record<'resume' | 'show', string | true>
>;

const DEFAULT_LIMITS = { usd: 5, minutes: 10, turns: 50 };
const MAX_REPEAT = 100;
const MAX_MINUTES = 24 * 60;

/** A stored evaluation is read or continued as it was designed. Only its money may change. */
export function refuseStrayFlags({ args, flags }: EvalInvocation): void {
  const mode = flags.show ? 'show' : flags.resume ? 'resume' : null;
  if (!mode) return;
  const allowed = [mode, 'json', 'yes', ...(mode === 'resume' ? ['usd', 'allowUnpriced', 'dryRun'] : [])];
  const flag = Object.keys(flags).find((name) => !allowed.includes(name));
  const stray = flag ? `--${flag.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`)}` : args[0];
  if (stray) throw new InputError(`${stray} means nothing with --${mode}.`, 'Leave it out.');
}

export function chosenTasks({ args, flags }: EvalInvocation): Task[] {
  const tasks = readTasks(flags.from === undefined ? shippedTasksFolder() : resolve(flags.from), args);
  return flags.scripted && args.length === 0 ? tasks.slice(0, SCRIPTED_TASKS) : tasks;
}

export function designFrom({ flags }: EvalInvocation, tasks: readonly Task[]): Design {
  const { arms = 'hermes,omh', repeat = '1' } = flags;
  if (!/^[1-9]\d*$/.test(repeat) || Number(repeat) > MAX_REPEAT) {
    throw new InputError(`--repeat is "${repeat}".`, `Give it a whole number from 1 to ${MAX_REPEAT}.`);
  }
  const limits = { ...DEFAULT_LIMITS, ...limitsFrom(flags) };
  if (limits.minutes > MAX_MINUTES) throw new InputError(`--minutes is over ${MAX_MINUTES}.`, 'Give it less.');
  if (flags.model !== undefined && (flags.scripted || !flags.model.trim())) {
    throw new InputError(`--model ${flags.scripted ? 'means nothing with --scripted' : 'is empty'}.`, 'Leave it out.');
  }
  return {
    folder: flags.from === undefined ? null : resolve(flags.from),
    tasks: tasks.map(({ id, digest }) => ({ id, digest })),
    arms: [...new Set(arms.split(',').map((word) => parseName(word, ARMS, 'an arm')))],
    repeat: Number(repeat),
    model: flags.model ?? null,
    scripted: flags.scripted ?? false,
    limits,
    allowUnpriced: flags.allowUnpriced ?? false,
  };
}
