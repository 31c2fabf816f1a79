import type { Invocation } from '../../command.ts';
import { giveLeave } from './give-leave.ts';

export const run = (invocation: Invocation): Promise<void> => giveLeave('act', invocation);
