import { plainLine } from '../../base/text/plain-text.ts';
import { hasRole } from '../../hermes/tools.ts';
import { onlyReads as commandOnlyReads } from '../../system/shell/readers.ts';
import { parseShell, type ShellCommand } from '../../system/shell/syntax.ts';
import { type Reflex, type ReflexStep, reachableSteps, type ToolCall } from './reflex.ts';

export function describeCall({ tool, args }: ToolCall): string {
  const { command, ...others } = args;
  if (!hasRole(tool, 'shell')) return `${tool} ${JSON.stringify(args)}`;
  const line = String(command).trim().replaceAll('\n', ' ⏎ ');
  return Object.keys(others).length > 0 ? `${line}  ${JSON.stringify(others)}` : line;
}

export function describeStep(step: ReflexStep): string {
  switch (step.verb) {
    case 'do':
      return `do ${describeCall(step)}`;
    case 'check':
      return `check ${step.subject} ${step.test.is}${'than' in step.test ? ` ${step.test.than}` : ''}`;
    case 'ask':
      return `ask ${step.question} (${step.options.join(', ')}) about ${step.about}`;
    case 'llm':
      return `llm ${step.instruction} about ${step.about}`;
    case 'use':
      return `use ${step.reflex} ${JSON.stringify(step.args)}`;
    case 'each':
      return `each ${step.list}`;
    default:
      return `${step.verb} ${step.text}`;
  }
}

/** A line for each step, indented as they nest. */
export function outline(steps: readonly ReflexStep[], indent = ''): string[] {
  return steps.flatMap((step) => [
    indent + plainLine(`${describeStep(step)}${step.as ? ` → ${step.as}` : ''}`),
    ...outline(step.onYes, `${indent}  `),
    ...(step.onNo?.length ? [`${indent}else`, ...outline(step.onNo, `${indent}  `)] : []),
  ]);
}

export const onlyReads = (reflex: Reflex): boolean =>
  reachableSteps(reflex).every((step) => step.verb !== 'do' || isRead(step));

export const callsModel = (reflex: Reflex): boolean =>
  reachableSteps(reflex).some(({ verb }) => verb === 'ask' || verb === 'llm');

/** All that a yes allows. */
export function describeReflex(reflex: Reflex): string[] {
  const { messages, skill, schedule, folder, inputs, uses } = reflex;
  const facts = [
    `${onlyReads(reflex) ? 'Only reads' : 'May change things'}; calls ${callsModel(reflex) ? 'a' : 'no'} model.`,
    'Starts when you or the agent name it.',
    messages.length > 0 && `Starts on these messages: ${messages.map((each) => `"${each}"`).join(', ')}`,
    skill && `Starts when the skill ${skill} loads.`,
    schedule && `Starts from a Hermes cron job (${schedule.when}), which reports to ${schedule.deliver}.`,
    schedule?.wake && 'Each time it hands back there, it starts the agent, with nobody present and at your cost.',
    folder && `Runs in ${folder}`,
    Object.keys(inputs).length > 0 && `Inputs: ${JSON.stringify(inputs)}`,
  ];
  return [
    ...facts.flatMap((fact) => (fact ? [plainLine(fact)] : [])),
    'Steps:',
    ...outline(reflex.steps, '  '),
    ...[...uses.values()].flatMap(describeUsed),
  ];
}

function describeUsed({ name, steps, uses }: Reflex): string[] {
  return [`Steps of ${name}:`, ...outline(steps, '  '), ...[...uses.values()].flatMap(describeUsed)];
}

/** A reflex's reads run without consent, so they nest nothing. ast-grep loads libraries that a project names. */
const isPlainRead = (command: ShellCommand): boolean =>
  command.kind === 'simple' &&
  command.aside.length === 0 &&
  command.words[0] !== 'ast-grep' &&
  commandOnlyReads(command);

/** Whether the call is known to change nothing. Whatever is not on the list counts as a write. */
export function isRead({ tool, args }: ToolCall): boolean {
  if (!hasRole(tool, 'shell')) return hasRole(tool, 'read', 'search', 'skillList', 'skillView');
  return parseShell(String(args.command)).every(
    ({ pipelines, background }) => !background && pipelines.every(({ commands }) => commands.every(isPlainRead)),
  );
}
