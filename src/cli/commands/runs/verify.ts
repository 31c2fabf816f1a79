import { startUnasked } from '../../../runtime/engine/control.ts';
import { verifyRun } from '../../../runtime/engine/definitions/verify.ts';
import { requireRepository } from '../../../runtime/system/git/repository.ts';
import type { Invocation } from '../../command.ts';
import { attend } from './attend.ts';
import { planRun, type StartFlags } from './launch-run.ts';

type Flags = Pick<StartFlags, 'gate' | 'setup' | 'junit' | 'minutes' | 'detach'> & {
  against: string;
  markdown: boolean;
};

export async function run({ args: [ref], flags }: Invocation<Flags>): Promise<number> {
  const { definition, baseRef } = await verifyRun(await requireRepository(process.cwd()), {
    ref,
    against: flags.against,
  });
  // It changes nothing of the user's, so there is nothing to accept.
  const stored = await planRun(definition, { ...flags, yes: false, baseRef });
  startUnasked(stored);
  return attend(stored, flags);
}
