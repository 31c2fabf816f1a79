import { callingChat } from '../../../runtime/base/chat-origin.ts';
import { EXIT, InputError } from '../../../runtime/base/errors.ts';
import { plainText } from '../../../runtime/base/text/plain-text.ts';
import { gateFeedback } from '../../../runtime/evidence/feedback.ts';
import { findPass } from '../../../runtime/evidence/passes.ts';
import { judgeReceipt } from '../../../runtime/evidence/receipt.ts';
import {
  type CheckoutGate,
  checkoutGate,
  requireTrust,
  runCheckoutGate,
  treeOnDisk,
} from '../../../runtime/guards/gate/checkout-gate.ts';
import { findRepository } from '../../../runtime/system/git/repository.ts';
import { startInBackground } from '../../../runtime/system/processes/in-background.ts';
import { SETTINGS_FILE } from '../../../runtime/system/project/settings.ts';
import type { Invocation } from '../../command.ts';
import { progress, report } from '../../output.ts';

type Flags = Invocation<{ status: boolean }>['flags'];

export async function run({ flags }: { flags: Flags }): Promise<number> {
  const repository = await findRepository(process.cwd());
  const gate = repository && checkoutGate(repository);
  if (!gate) {
    const fix = `Put a line such as \`gate: npm test\` in ${SETTINGS_FILE} of a git repository, and run \`omh trust\`.`;
    throw new InputError('No gate is configured here.', fix);
  }
  if (flags.status) return showStatus(gate, flags);
  requireTrust(gate);
  if (callingChat()) return startForChat(flags);

  progress(`Running ${gate.command}`);
  const receipt = await runCheckoutGate(gate);
  const { kind, reason } = judgeReceipt(receipt);
  const passed = kind === 'passed';
  report(flags, { passed, reason, receipt }, () =>
    plainText(passed ? reason : gateFeedback(receipt, reason, 'these files')),
  );
  return passed ? EXIT.ok : EXIT.failed;
}

async function showStatus(gate: CheckoutGate, flags: Flags): Promise<number> {
  const receipt = findPass(gate.repository.commonDir, gate.command, await treeOnDisk(gate));
  const reason = receipt ? judgeReceipt(receipt).reason : 'The gate has not passed on these files.';
  report(flags, { passed: receipt !== null, reason, receipt }, () => reason);
  return receipt ? EXIT.ok : EXIT.failed;
}

function startForChat(flags: Flags): number {
  startInBackground(['gate'], { ...process.env, OMH_CALLING_CHAT: '' });
  report(flags, { started: true }, () => 'The gate is running. `/omh gate --status` says when it has passed.');
  return EXIT.ok;
}
