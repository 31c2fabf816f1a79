import type { Invocation } from '../../command.ts';
import { permit } from './permit.ts';

export const run = (invocation: Invocation): Promise<void> => permit('practice', invocation);
