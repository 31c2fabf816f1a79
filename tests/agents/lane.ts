import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { AgentEvent, AgentProcess, AgentTask, Workplace } from '../../src/runtime/agents/agent.ts';
import { agentFor } from '../../src/runtime/agents/owners.ts';
import { addUsage, NO_USAGE } from '../../src/runtime/base/usage.ts';
import type { Owner } from '../../src/runtime/models/owners.ts';
import type { Answer, ModelRequest, Script } from '../../src/runtime/models/scripted/script.ts';
import { useExecutors } from '../support/executors.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { sandbox } from '../support/test-sandbox.ts';

export const ANY_ROUTE = { model: null, provider: null, effort: null };

/** Leaves a grandchild that ignores SIGTERM and has left its group, then waits. */
export const STUBBORN = `(setsid bash -c 'trap "" TERM; touch started; while sleep 1; do :; done' "$PWD/stubborn" >/dev/null 2>&1 &)
while sleep 1; do :; done\n`;

/** A repository, with all three owners pointed at one script. */
export async function workshop(script: Script, options?: Parameters<Sandbox['model']>[1]) {
  const box = sandbox();
  box.commit({ 'notes.txt': 'the contents of the notes\n' });
  const model = await box.model(script, options);
  useExecutors(box, model);
  return { box, model };
}

/** Gives these answers in order, then says that it is done. */
export function inOrder(...answers: (Answer | (() => Promise<Answer>))[]): Script {
  return () => {
    const answer = answers.shift() ?? { text: 'Done.' };
    return typeof answer === 'function' ? answer() : answer;
  };
}

interface LaneOptions extends Partial<AgentTask> {
  workplace?: Partial<Workplace>;
  react?: (event: AgentEvent, agent: AgentProcess) => void;
}

/** Starts a lane in the project, and keeps its events. */
export async function startLane(box: Sandbox, owner: Owner, { workplace, react, ...task }: LaneOptions = {}) {
  const agent = await agentFor(owner).launch({ cwd: box.project, access: 'write', ...workplace });
  box.onDispose(agent.stop);
  const events: AgentEvent[] = [];
  const outcome = agent.start({ prompt: 'Do the task.', route: ANY_ROUTE, ...task }, (event) => {
    events.push(event);
    react?.(event, agent);
  });
  const of = <Type extends AgentEvent['type']>(type: Type) =>
    events.filter((event): event is Extract<AgentEvent, { type: Type }> => event.type === type);
  const tokens = () => of('call').reduce((sum, { usage }) => addUsage(sum, usage), NO_USAGE);
  return { agent, outcome, of, tokens };
}

export async function runLane(box: Sandbox, owner: Owner, options?: LaneOptions) {
  const lane = await startLane(box, owner, options);
  return { ...lane, outcome: await lane.outcome };
}

export const allowAll: LaneOptions['react'] = (event, agent) => {
  if (event.type === 'permission') agent.answer(event.id, true);
};

export const wireOf = (request: ModelRequest | undefined): string => JSON.stringify(request?.body);

export function writeSettings(box: Sandbox, settings: object): void {
  box.write({ [join(box.omhHome, 'terminal', 'agents.json')]: JSON.stringify({ version: 1, ...settings }) });
}

/** The live processes of a group, and those whose command line holds the text. A sandbox hides its own ids. */
export function processesOf(group: number, text: string): string[] {
  const lines = execFileSync('ps', ['-A', '-ww', '-o', 'pgid=,stat=,args='], { encoding: 'utf8' }).split('\n');
  return lines.filter((line) => {
    const [pgid, state] = line.trim().split(/\s+/);
    return !state?.startsWith('Z') && (Number(pgid) === group || line.includes(text));
  });
}
