import { commandsOf, lanesOf, writesOf } from '../../engine/graph/node.ts';
import type { Plan } from '../../engine/plan/read-plan.ts';
import type { AgreedPlan } from '../flow/workflow.ts';

const LEVELS = ['low', 'medium', 'high', 'destructive'] as const;
type Level = (typeof LEVELS)[number];

const DESTRUCTIVE = new RegExp(
  [
    String.raw`\brm\s+(?:-\S+\s+)*-[a-z-]*[rf]|\bfind\b.{0,200}\s-delete\b|\bshred\b|\bmkfs\b|\bdd\s.{0,200}\bof=`,
    String.raw`\bgit\s+(?:push|reset\s+--hard|clean|branch\s+-D|filter-)|\bforce[- ]push`,
    String.raw`\b(?:drop|truncate)\s+(?:\S+\s+){0,2}(?:table|database|schema|column)s?\b|\bdelete\s+from\b`,
    String.raw`\b(?:delete|wipe|purge|erase|destroy)\s+(?:\S+\s+){0,3}(?:data|database|table|bucket|record|account|backup)s?\b`,
    String.raw`\bterraform\s+(?:apply|destroy)|\bkubectl\s+(?:apply|delete)|\b(?:npm|cargo|pnpm|yarn)\s+(?:un)?publish`,
    String.raw`\bdeploy\s+(?:\S+\s+){0,3}prod|(?:데이터|테이블|DB).{0,12}(?:삭제|초기화|드롭)`,
  ].join('|'),
  'i',
);
const SENSITIVE = /migrat|auth(?!or\b)|secret|credential|payment|billing|deploy|terraform|\.github|\.env|dockerfile/i;

export interface Risk {
  readonly level: Level;
  readonly why: string;
}

/** The gravest risk of a plan. The planner's own rating can raise it, and never lower it. */
export function riskOf(plan: Plan, rated: AgreedPlan['risk']): Risk {
  const lanes = plan.nodes.flatMap(lanesOf);
  const commands = [plan.gate ?? '', plan.setup ?? '', ...plan.nodes.flatMap(commandsOf)];
  const prompts = lanes.flatMap((lane) => (lane.kind === 'agent' ? lane.prompt : []));
  const [destructive] = [...commands, ...prompts].flatMap((text) => DESTRUCTIVE.exec(text)?.[0] ?? []);
  const scopes = lanes.flatMap(writesOf);
  const sensitive = scopes.find((glob) => SENSITIVE.test(glob));
  if (destructive) return { level: 'destructive', why: `it says "${destructive}"` };
  if (sensitive) return { level: 'high', why: `it may change ${sensitive}` };
  if (rated === 'low' && scopes.includes('**')) return { level: 'medium', why: 'it may change any file' };
  if (rated === 'low' && lanes.some(({ kind }) => kind === 'command')) {
    return { level: 'medium', why: 'it runs commands that a model wrote' };
  }
  return { level: rated, why: 'the planner rated it so' };
}

export function reaches({ level }: Risk, threshold: Level): boolean {
  return LEVELS.indexOf(level) >= LEVELS.indexOf(threshold);
}
