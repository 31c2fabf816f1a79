import { join } from 'node:path';
import { hermesHome } from '../../hermes/home.ts';
import type { Reviewer } from '../../knowledge/inbox/reviewer.ts';
import { writeDraft } from '../write-draft.ts';

export interface SkillBody {
  readonly name: string;
  /** The whole SKILL.md. */
  readonly text: string;
  /** The runs that it was drawn from. */
  readonly runs: readonly string[];
}

export const minedSkillPath = (name: string): string => join(hermesHome(), 'skills', name, 'SKILL.md');

export const skillReviewer: Reviewer<SkillBody> = {
  verb: 'install',
  describe: ({ body: { name, text } }) => ({
    details: [`A yes writes ${minedSkillPath(name)}:`, ...text.split('\n').filter(Boolean)],
    conflicts: [],
  }),
  enact({ body: { name, text } }) {
    writeDraft(minedSkillPath(name), text);
    return `Wrote the skill ${name} to ${minedSkillPath(name)}. It is yours to edit.`;
  },
};
