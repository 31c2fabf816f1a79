import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { stringify } from 'yaml';
import { digest } from '../../base/digest.ts';
import { maskSecrets } from '../../base/text/secrets.ts';
import type { Candidate } from '../../knowledge/inbox/candidate.ts';
import type { Inbox } from '../../knowledge/inbox/queue.ts';
import { tidy } from '../../knowledge/memory/screen-text.ts';
import { nameFrom } from '../match-message.ts';
import { minedSkillPath, type SkillBody } from '../reviewers.ts';
import { commonTo, findWays, verifiedWork, type Way } from './ways.ts';

const MAX_AT_ONCE = 3;

/** Puts a draft skill to the person for each way of working that was verified again and again. Each is asked once. */
export function mineSkills(queue: Inbox, since: number): Candidate[] {
  const proposed: Candidate[] = [];
  for (const way of findWays(verifiedWork(queue.log, since))) {
    const [{ project }] = way.runs;
    const runs = way.runs.map(({ run }) => run);
    const earlier = queue.all(project, 'skill').map(({ body }) => body as SkillBody);
    if (proposed.length === MAX_AT_ONCE || earlier.some((each) => each.runs.some((run) => runs.includes(run))))
      continue;
    const isTaken = (name: string): boolean =>
      existsSync(minedSkillPath(name)) || earlier.some((each) => each.name === name);
    const name = nameFrom(`${way.subject.slice(0, 2).join(' ')} ${basename(project)}`, isTaken);
    const body: SkillBody = { name, text: draftSkill(name, way), runs };
    const source = { by: 'run', session: null, detail: `verified in ${runs.length} runs` } as const;
    const content = { key: digest(body.text), text: `Skill ${name}: ${describeWay(way)}`, body };
    proposed.push(queue.propose({ kind: 'skill', project, source, ...content }).candidate);
  }
  return proposed;
}

const MAX_ITEMS = 8;
const MAX_LINE = 400;

const line = (text: string): string => maskSecrets(tidy(text)).slice(0, MAX_LINE);
const code = (text: string): string => (text.includes('`') ? `\`\` ${line(text)} \`\`` : `\`${line(text)}\``);
const bullets = (items: readonly string[]): string[] =>
  [...new Set(items)].slice(0, MAX_ITEMS).map((item) => `- ${item}`);

function describeWay({ subject, runs: [latest] }: Way): string {
  const project = basename(latest.project);
  return line(
    `Use for ${subject.join(' ')} work in ${project}, such as "${latest.goal.slice(0, 120)}". Says which files change and how to verify them.`,
  );
}

/** A whole SKILL.md. Every line of it comes from what omh saw in the runs. */
function draftSkill(name: string, way: Way): string {
  const { places, runs } = way;
  const [latest] = runs;
  const commands = commonTo(runs, ({ steps }) => steps.flatMap((step) => ('command' in step ? step.command : [])));
  const steps = [
    ...(latest.setup ? [`In a fresh checkout, run ${code(latest.setup)}.`] : []),
    `Read the latest example: ${latest.files.slice(0, MAX_ITEMS).map(code).join(', ')}.`,
    ...places.map((place) =>
      place.includes('*') ? `Add or change a file like ${code(place)}.` : `Update ${code(place)}.`,
    ),
    ...commands.map((command) => `Run ${code(command)}.`),
  ];
  const sections = {
    'When to use': [
      `In ${code(latest.project)}, for a goal like these:`,
      '',
      ...bullets(runs.map(({ goal }) => line(goal))),
    ],
    Steps: steps.map((step, at) => `${at + 1}. ${step}`),
    'How it was briefed last time': bullets(
      latest.steps.flatMap((step) => ('prompt' in step ? line(step.prompt) : [])),
    ),
    Verify: [`Run ${code(latest.gate)}. The work is done only when it passes.`],
    'What failed on the way': bullets(runs.flatMap(({ stumbles }) => stumbles.map(code))),
    Evidence: [
      `Verified in ${runs.length} runs. \`omh show RUN\` has each receipt.`,
      '',
      ...bullets(runs.map(({ run }) => run)),
    ],
  };
  const body = Object.entries(sections).flatMap(([title, lines]) =>
    lines.length > 0 ? `## ${title}\n\n${lines.join('\n')}` : [],
  );
  return `---\n${stringify({ name, description: describeWay(way) }, { lineWidth: 0 })}---\n\n${body.join('\n\n')}\n`;
}
