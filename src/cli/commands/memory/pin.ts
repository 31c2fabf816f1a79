import { pinRecord } from '../../../runtime/knowledge/memory/records/changes.ts';
import type { Invocation } from '../../command.ts';
import { changeRecord } from './decisions.ts';

export function run(invocation: Invocation<{ off: boolean }>): void {
  const pinned = !invocation.flags.off;
  changeRecord(invocation, pinned ? 'pinned' : 'unpinned', (store, id, occasion) =>
    pinRecord(store, id, pinned, occasion),
  );
}
