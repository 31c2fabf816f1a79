import { InputError } from '../../../runtime/base/errors.ts';
import type { Invocation } from '../../command.ts';
import { setChain } from './set-chain.ts';

export function run({ args: [category = '', ...chain], flags }: Invocation<{ clear: boolean }>): void {
  if (flags.clear && chain.length > 0) throw new InputError('--clear takes no chain.', 'Give one or the other.');
  setChain('hermes', category, flags.clear ? null : chain, flags);
}
