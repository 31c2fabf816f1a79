import * as z from 'zod';
import { InputError } from '../../../base/errors.ts';
import { statusOf } from '../../inbox/candidate.ts';
import type { Inbox } from '../../inbox/queue.ts';
import { proposeTerm } from '../term-reviewer.ts';
import { type Captured, proposeMemory } from './propose.ts';

const optional = z
  .string()
  .nullish()
  .transform((value) => value || undefined);
const ARGUMENTS = z.object({ text: z.string(), file: optional, replaces: optional, term: optional });

/** What the agent's tool does. All that it can do is ask. */
export function rememberForAgent(queue: Inbox, cwd: string, session: string, args: unknown): Captured {
  const { data } = ARGUMENTS.safeParse(args);
  if (!data) throw new InputError('The arguments do not fit.', 'Give `text`, and any others, as strings.');
  const { term, ...draft } = data;
  const source = { by: 'agent', session: session || null } as const;
  if (!term) return proposeMemory(queue, cwd, { ...draft, source });
  const { candidate, isNew } = proposeTerm(queue, cwd, { name: term, aliases: [], meaning: draft.text }, source);
  return { id: candidate.id, status: statusOf(candidate, queue.now()), isNew, text: candidate.text };
}
