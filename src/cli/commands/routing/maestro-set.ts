import { parseName } from '../../../runtime/base/text/words.ts';
import { MAESTRO_OWNERS } from '../../../runtime/models/routing/chain.ts';
import type { Invocation } from '../../command.ts';
import { setChain } from './set-chain.ts';

/** Both `set` and `clear`, which is `set` without a chain. */
export function run({ args: [owner = '', category = '', ...chain], flags }: Invocation): void {
  setChain(parseName(owner, MAESTRO_OWNERS, 'a Maestro owner'), category, chain.length > 0 ? chain : null, flags);
}
