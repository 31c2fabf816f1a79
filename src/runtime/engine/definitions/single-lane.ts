import type { AgentNode } from '../graph/node.ts';
import type { RunDefinition } from './definition.ts';

const TITLE_LENGTH = 60;

type LaneChoices = Partial<Pick<AgentNode, 'id' | 'owner' | 'category' | 'model' | 'effort' | 'writes' | 'web'>>;

/** One agent on one task: `omh coding run`, and a delegation from the chat. */
export function singleLaneRun(workflow: string, goal: string, { id = 'task', ...choices }: LaneChoices): RunDefinition {
  const title = [...(goal.trim().split('\n')[0] ?? '')].slice(0, TITLE_LENGTH).join('');
  const readOnly = !choices.writes?.length;
  return { workflow, goal, readOnly, nodes: [{ kind: 'agent', id, title, prompt: goal, ...choices }] };
}
