import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { digest } from '../../base/digest.ts';
import type { Candidate } from '../../knowledge/inbox/candidate.ts';
import type { Inbox } from '../../knowledge/inbox/queue.ts';
import { nameFrom } from '../name-from.ts';
import { describeWay, draftSkill } from './draft-skill.ts';
import { minedSkillPath, type SkillBody } from './skill-reviewer.ts';
import { verifiedWork } from './verified-work.ts';
import { findWays } from './ways.ts';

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
