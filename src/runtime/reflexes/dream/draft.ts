import { stringify } from 'yaml';
import { plainLine } from '../../base/text/plain-text.ts';
import { describeCall } from '../format/describe.ts';
import { REFLEX_FORMAT } from '../format/reflex.ts';
import type { Routine } from './routines.ts';

export const titleOf = ({ phrases, calls }: Routine): string =>
  plainLine(phrases[0] ?? calls.map(describeCall).join(', ')).slice(0, 200);

/** The routine as a reflex file. */
export function draftReflex(routine: Routine): string {
  const { calls, turns, phrases, partial } = routine;
  const [folder, another] = new Set(turns.map((turn) => turn.folder));
  const steps = calls.flatMap((call, at) => [
    { do: call.tool, with: call.args, as: `step${at + 1}` },
    { say: `$ ${describeCall(call)}\n{{step${at + 1}}}` },
  ]);
  const file = {
    version: REFLEX_FORMAT,
    description: titleOf(routine),
    ...(folder && another === undefined && { folder }),
    ...(phrases.length > 0 && { on: { messages: phrases } }),
    steps: partial ? [...steps, { wake: 'The usual commands have run. Do the rest of what the user asked.' }] : steps,
  };
  return stringify(file, { lineWidth: 0 });
}
