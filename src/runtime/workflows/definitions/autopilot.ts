import { VERIFIER } from '../../engine/definitions/verifier.ts';
import { commandsOf, lanesOf, writesOf } from '../../engine/graph/node.ts';
import type { Plan } from '../../engine/plan/read-plan.ts';
import { ask, gateVerdict, Halt, passed, requireGate, together } from '../flow/steps.ts';
import type { AgreedPlan, Flow, Steps, Workflow } from '../flow/workflow.ts';
import { describeFinding, findingsReport } from '../parts/findings.ts';
import { obtainPlan } from '../parts/plans.ts';
import { bullets, material, paragraphs, section } from '../parts/prose.ts';
import { reviewChanges } from './fan-out.ts';
import { interviewUser } from './interview.ts';
import { build, RETRIES, scopeOf } from './loop.ts';
import { agreeOnPlan } from './plan.ts';
import { attackAndFix } from './qa.ts';
import { researchGoal } from './research.ts';

const MAX_REVIEWS = 3;
const MAX_QUESTIONS = 10;

export const autopilot: Workflow = {
  unattended: true,
  limits: { repairs: RETRIES },
  review: VERIFIER,
  *steps(start) {
    const given = { ...start.given };
    const flow = { ...start, given };
    const { skip = [] } = flow.options;
    const done: string[] = [];
    const save = (stage: string, report: string): string => {
      flow.record({ artifacts: { [`${stage}.md`]: `${report}\n` } });
      done.push(stage);
      return report;
    };

    if (!given.plan && !given.requirements) {
      if (!given.research && !skip.includes('research')) given.research = save('research', yield* researchGoal(flow));
      if (!skip.includes('interview')) {
        given.requirements = save('interview', yield* interviewUser(flow, { ifUnclear: true, most: MAX_QUESTIONS }));
      }
    }
    if (!given.plan) {
      const { report, agreed } = yield* agreeOnPlan(flow);
      given.plan = agreed;
      save('plan', report);
    }
    const plan = yield* obtainPlan(flow);
    const gate = requireGate(flow.gate ?? plan.gate);
    yield* pauseIfRisky(flow, plan);
    save('build', yield* build(flow, plan));
    if (!skip.includes('qa')) save('qa', yield* attackAndFix(flow, gate));
    if (!skip.includes('review')) save('review', yield* reviewAndFix(flow, plan, gate));
    return {
      report: section(
        'Stages',
        done.map((stage) => `${stage}: see ${stage}.md`),
      ),
    };
  },
};

/** A question, since `--yes` accepts plans and answers none. */
function* pauseIfRisky({ options, given }: Flow, plan: Plan): Steps<void> {
  const risk = riskOf(plan, given.plan?.risk ?? 'high');
  if (!reaches(risk, options['pause-at'] ?? 'high')) return;
  const commands = [plan.setup, plan.gate, ...plan.nodes.flatMap(commandsOf)].flatMap((command) => command ?? []);
  const question = paragraphs(
    `The plan's risk is ${risk.level}: ${risk.why}.`,
    `Its steps: ${plan.nodes.map(({ id, title }) => title ?? id).join('; ')}. It may change: ${scopeOf(plan).join(', ')}.`,
    commands.length > 0 && `Its commands: ${[...new Set(commands)].map((command) => `\`${command}\``).join(', ')}.`,
    'Run it?',
  );
  const answer = yield* ask({ id: 'risk', title: 'Approve the risk', phase: 'Plan', question, choices: ['no', 'yes'] });
  if (answer !== 'yes') throw new Halt('you declined the plan, and nothing was built');
}

function* reviewAndFix(flow: Flow, plan: Plan, gate: string): Steps<string> {
  for (let round = 1; ; round++) {
    const findings = yield* reviewChanges(flow, flow.base);
    const report = findingsReport(findings);
    if (findings.gaps[0]) throw new Halt(`the review is incomplete: ${findings.gaps[0]}`, report);
    const grave = findings.found.filter(({ severity }) => severity !== 'low').map(describeFinding);
    if (grave.length === 0) return report;
    if (round === MAX_REVIEWS) throw new Halt(`after ${round} reviews this still stands: ${grave[0]}`, report);

    const prompt = paragraphs('You are the fixer. Fix what reviewers confirmed.', material('Findings', bullets(grave)));
    const lane = { id: 'address', title: 'Fix the findings', phase: 'Review', prompt, gate, writes: scopeOf(plan) };
    const [fix] = yield* together([{ kind: 'agent', ...lane }]);
    if (!passed(fix)) throw new Halt(`${fix.id}: ${gateVerdict(fix)}`, report);
  }
}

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

interface Risk {
  readonly level: Level;
  readonly why: string;
}

/** The gravest risk of a plan. The planner's own rating can raise it, and never lower it. */
function riskOf(plan: Plan, rated: AgreedPlan['risk']): Risk {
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

function reaches({ level }: Risk, threshold: Level): boolean {
  return LEVELS.indexOf(level) >= LEVELS.indexOf(threshold);
}
