import { refuse } from '../../../runtime/chat/inbox/decide.ts';
import type { Invocation } from '../../command.ts';
import { decideCandidate } from './decisions.ts';

export const run = (invocation: Invocation<{ reason: string }>): void => decideCandidate(invocation, 'refuse', refuse);
