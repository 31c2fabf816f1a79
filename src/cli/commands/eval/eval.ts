import { callingChat } from '../../../runtime/base/chat-origin.ts';
import { requirePerson } from '../../../runtime/base/consent.ts';
import { describeError, EXIT, InputError, OmhError } from '../../../runtime/base/errors.ts';
import { evaluate, tasksLeft } from '../../../runtime/eval/evaluate.ts';
import { type ProvenTask, proveMistake, proveTask } from '../../../runtime/eval/judge.ts';
import { type Evaluation, newEvaluation, readEvaluation } from '../../../runtime/eval/results.ts';
import { plantedScript } from '../../../runtime/eval/scripted.ts';
import type { Task } from '../../../runtime/eval/tasks.ts';
import { inspectHermes } from '../../../runtime/hermes/installation.ts';
import { requireHermes } from '../../../runtime/hermes/locate.ts';
import { setStage } from '../../../runtime/lifecycle/demo/stage.ts';
import { obtainHermes } from '../../obtain-hermes.ts';
import { progress, report } from '../../output.ts';
import { canPrompt, confirm } from '../../prompts.ts';
import { limitsFrom } from '../runs/flags.ts';
import { chosenTasks, designFrom, type EvalInvocation, refuseStrayFlags } from './flags.ts';
import { planOf, planText } from './plan-view.ts';
import { resultsJson, resultsText, SCRIPTED_NOTICE, trialLine } from './results-view.ts';

type Flags = EvalInvocation['flags'];

const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export async function run(invocation: EvalInvocation): Promise<number | undefined> {
  const { flags } = invocation;
  refuseStrayFlags(invocation);
  if (flags.show) return show(stored(flags.show), flags);
  if (flags.check) return check(chosenTasks(invocation), flags);

  const [evaluation, tasks] = flags.resume ? resumed(stored(flags.resume), flags) : begun(invocation);
  if (tasks.length === 0) return show(evaluation, flags);
  const plan = planOf(evaluation, tasks);
  if (flags.dryRun) return void report(flags, plan, () => planText(plan));
  if (callingChat()) throw new InputError('An evaluation would hold up the chat.', 'Run `omh eval` in a shell.');
  if (flags.scripted) return play(evaluation, tasks, flags);

  requirePerson('start an evaluation, which spends money');
  requireHermes();
  progress(`${planText(plan)}\n`);
  if (!flags.yes && !canPrompt()) throw new InputError('An evaluation spends money.', 'Pass --yes to start it.');
  if (!flags.yes && !(await confirm('Start?', false))) throw new OmhError('Cancelled.', 'Nothing was spent.');
  return carryOut(evaluation, tasks, flags);
}

const stored = (id: string | true): Evaluation => readEvaluation(id === true ? '' : id);

function begun(invocation: EvalInvocation): [Evaluation, Task[]] {
  const tasks = chosenTasks(invocation);
  return [newEvaluation(designFrom(invocation, tasks)), tasks];
}

function resumed(evaluation: Evaluation, flags: Flags): [Evaluation, Task[]] {
  Object.assign(evaluation.design.limits, limitsFrom(flags));
  evaluation.design.allowUnpriced ||= flags.allowUnpriced ?? false;
  return [evaluation, tasksLeft(evaluation)];
}

function show(evaluation: Evaluation, flags: Flags, stopped: OmhError | null = null): undefined {
  const results = resultsJson(evaluation, stopped);
  report(flags, results, () => resultsText(results));
}

async function check(tasks: readonly Task[], flags: Flags): Promise<undefined> {
  const checked: { id: string; tests: number }[] = [];
  for (const task of tasks) {
    const { id, expected } = await proveTask(task);
    await proveMistake(task);
    checked.push({ id, tests: expected });
  }
  report(flags, checked, () => `Each task fails at its base and passes with its solution (${tasks.length} checked).`);
}

async function carryOut(evaluation: Evaluation, tasks: readonly Task[], flags: Flags): Promise<number> {
  const interrupt = new AbortController();
  const { signal } = interrupt;
  const stop = (): void => interrupt.abort(new OmhError('It was interrupted.', 'Finished trials are kept.'));
  for (const name of INTERRUPTS) process.once(name, stop);

  progress('Checking that each task fails at its base and passes with its solution.');
  const proven: ProvenTask[] = [];
  for (const task of tasks) {
    proven.push(await proveTask(task));
    signal.throwIfAborted();
  }
  const stopped = await evaluate(evaluation, proven, {
    signal,
    onTrial: (trial) => progress(trialLine(evaluation, trial)),
  });
  progress(stopped ? `\nThe evaluation stopped. ${describeError(stopped)}\n` : '');
  show(evaluation, flags, stopped);
  return stopped ? EXIT.failed : EXIT.ok;
}

/** On the demo's stage: from here on this process knows only a throwaway home, and none of the user's keys. */
async function play(evaluation: Evaluation, tasks: readonly Task[], flags: Flags): Promise<number> {
  const stage = await setStage(await inspectHermes(await obtainHermes(flags.yes ?? false)), plantedScript(tasks));
  try {
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, stage.env);
    progress(`${SCRIPTED_NOTICE}\n`);
    return await carryOut(evaluation, tasks, flags);
  } finally {
    await stage.remove();
  }
}
