import type { Reviewer } from '../knowledge/inbox/reviewer.ts';
import { startInBackground } from '../system/processes/in-background.ts';
import type { ReflexBody } from './consent.ts';
import { userReflexPath } from './places.ts';
import { writeDraft } from './write-draft.ts';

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
