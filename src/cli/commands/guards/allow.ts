import { requirePerson } from '../../../runtime/base/consent.ts';
import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import { allowOnce } from '../../../runtime/guards/overrides.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';

export function run({ args: [wanted], flags }: Invocation): void {
  const { id, guard, call } = allowOnce(wanted, requirePerson('override a guard'));
  report(flags, { id, guard, call }, () =>
    plainLine(`Allowed once, past the ${guard} guard: ${call}. Ask for it again.`),
  );
}
