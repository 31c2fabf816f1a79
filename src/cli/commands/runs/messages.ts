import { personAtShell, requirePerson } from '../../../runtime/base/consent.ts';
import { answer, steer } from '../../../runtime/engine/control.ts';
import { runJson } from '../../../runtime/engine/views/run-json.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';
import { chooseRun } from './choose-run.ts';

export function answerNode({ args: [name, node = '', ...words], flags }: Invocation): void {
  const person = requirePerson("answer a run's question");
  const stored = chooseRun(name);
  answer(stored, node, words.join(' '), person);
  report(flags, runJson(stored.state), () => `Answered. Run ${stored.id} goes on.`);
}

export function steerNode({ args: [name, node = '', ...words], flags }: Invocation<{ interrupt: boolean }>): void {
  const stored = chooseRun(name);
  steer(stored, node, words.join(' '), personAtShell(), flags);
  report(flags, runJson(stored.state), () => `The message is on its way to ${node}.`);
}
