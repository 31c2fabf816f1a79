import { join } from 'node:path';
import { OmhError } from '../base/errors.ts';
import { writeAtomically } from '../base/files/atomic-write.ts';
import { readUserText } from '../base/files/user-text.ts';
import { hermesHome } from '../hermes/home.ts';
import type { Reviewer } from '../knowledge/inbox/reviewer.ts';
import { startInBackground } from '../system/processes/in-background.ts';
import type { ReflexBody } from './consent.ts';
import { userReflexPath } from './library.ts';

/** Writes an approved draft, never over another file. It may be called again after a crash. */
function writeDraft(path: string, text: string): void {
  const existing = readUserText(path);
  if (existing === null) writeAtomically(path, text);
  else if (existing !== text) {
    throw new OmhError(`${path} exists, and is not what was suggested.`, 'Move it aside, or refuse the suggestion.');
  }
}

/** A yes is to the candidate's key. If the file has changed since the card was made, nothing has leave to run. */
export const reflexReviewer: Reviewer<ReflexBody> = {
  verb: 'allow',
  describe: ({ body: { leave, details } }) => ({
    details: leave === 'act' ? details : ['It only reads, beside the agent, and answers nothing.', ...details],
    conflicts: [],
  }),
  enact({ body: { name, leave, scheduled, draft } }) {
    if (draft) writeDraft(userReflexPath(name), draft.text);
    // It waits for the queue's lock, and so finds the yes recorded.
    if (scheduled) startInBackground(['habits', 'sync', name]);
    return leave === 'act' ? `Approved ${name}. An edit revokes this.` : `${name} now practises beside the agent.`;
  },
};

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
