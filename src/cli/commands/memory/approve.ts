import { approve } from '../../../runtime/chat/inbox/decide.ts';
import type { Invocation } from '../../command.ts';
import { decideCandidate } from './decisions.ts';

export function run(invocation: Invocation<{ reason: string; keepBoth: boolean; replaces: string }>): void {
  const { keepBoth, replaces } = invocation.flags;
  decideCandidate(invocation, 'approve', (queue, id, decider) =>
    approve(queue, id, { ...decider, keepBoth, replaces: replaces ? [replaces] : [] }),
  );
}
