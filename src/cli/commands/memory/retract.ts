import { retractRecord } from '../../../runtime/knowledge/memory/records/changes.ts';
import type { Invocation } from '../../command.ts';
import { changeRecord } from './decisions.ts';

export const run = (invocation: Invocation<{ reason: string }>): void =>
  changeRecord(invocation, 'retracted', retractRecord);
