import { callingChat } from '../../../runtime/base/chat-origin.ts';
import { isAgent } from '../../../runtime/base/consent.ts';
import type { Source } from '../../../runtime/knowledge/inbox/candidate.ts';

/** How a hint spells a command where the person is. */
export const hint = (words: string): string => `${callingChat() ? '/' : ''}omh memory ${words}`;

export function whoIsCalling(): Source {
  if (!isAgent()) return { by: 'user', session: null };
  return { by: 'agent', session: process.env.HERMES_SESSION_ID || null };
}
