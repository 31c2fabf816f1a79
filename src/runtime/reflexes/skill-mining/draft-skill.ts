import { basename } from 'node:path';
import { stringify } from 'yaml';
import { maskSecrets } from '../../base/text/secrets.ts';
import { tidy } from '../../knowledge/memory/screen-text.ts';
import { commonTo, type Way } from './ways.ts';

const MAX_ITEMS = 8;
const MAX_LINE = 400;

const line = (text: string): string => maskSecrets(tidy(text)).slice(0, MAX_LINE);
const code = (text: string): string => (text.includes('`') ? `\`\` ${line(text)} \`\`` : `\`${line(text)}\``);
const bullets = (items: readonly string[]): string[] =>
  [...new Set(items)].slice(0, MAX_ITEMS).map((item) => `- ${item}`);

export function describeWay({ subject, runs: [latest] }: Way): string {
  const project = basename(latest.project);
  return line(
    `Use for ${subject.join(' ')} work in ${project}, such as "${latest.goal.slice(0, 120)}". Says which files change and how to verify them.`,
  );
}

/** A whole SKILL.md. Every line of it comes from what omh saw in the runs. */
export function draftSkill(name: string, way: Way): string {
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
